extern "C" int solve_in_static_objects();

int main() { return solve_in_static_objects(); }
