// Loads a plug-in, has it solve, and unloads it, twice.

#include <dlfcn.h>

#include <cstdio>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (int round = 0; round < 2; ++round) {
    void* plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) {
      std::puts(dlerror());
      return 1;
    }
    if (reinterpret_cast<int (*)()>(dlsym(plugin, "solve_in_static_objects"))() != 0) return 1;
    dlclose(plugin);
    if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != nullptr) {
      std::puts("the plug-in was not unloaded");
      return 1;
    }
  }
}
