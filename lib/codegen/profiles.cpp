#include <clsolve/device.hpp>
#include <clsolve/tuning.hpp>

#include "core/fail.hpp"

namespace clsolve {
namespace {

/// `launch_work` is half a second's arithmetic on the family's slowest member.
device_profile gpu(int accumulator_bytes, int widest_team, int log_of_work) {
  device_profile p;
  p.accumulator_bytes = accumulator_bytes;
  p.diagonal_block = 128;
  p.vector_block = 256;
  p.panel_width = 32;
  p.widest_team = widest_team;
  p.launch_work = std::int64_t{1} << log_of_work;
  // An estimate: below it CLBlast's copies and its long first build are unlikely to pay.
  p.clblast_crossover = 1024;
  return p;
}

/// Measured on an H100. No such GPU drives a display, and CLBlast is slower than our own product.
device_profile hopper() {
  device_profile p = gpu(256, 32, 40);
  p.local_memory = 40 << 10;
  p.clblast_crossover = 0;
  p.memory_rate = 2'900'000;
  p.single_rate = 19'000'000;
  p.double_rate = 20'000'000;
  p.launch_time = 5000;
  set_tuning(p, "gemm.accumulator_bytes", 512);
  set_tuning(p, "gemm.depth", 16);
  return p;
}

// NEON has twice as many registers as SSE.
#ifdef __aarch64__
constexpr int registers_of_128_bits = 32;
#else
constexpr int registers_of_128_bits = 16;
#endif

device_profile cpu(int vector_bytes, int vector_registers) {
  device_profile p;
  p.shape = kernel_shape::cpu;
  p.local_memory = 1 << 20;
  p.vector_bytes = vector_bytes;
  p.vector_registers = vector_registers;
  // Processors with narrower vectors have less L2 for this block.
  if (vector_bytes < 64) p.update_rows = 144;
  p.diagonal_block = 512;
  p.vector_block = 256;
  p.panel_width = 32;
  // About half a millisecond. A longer wait means that the other thread has lost its core.
  p.wait_limit = 1 << 14;
  // Nothing resets a processor for being busy.
  p.launch_work = std::int64_t{1} << 60;
  return p;
}

struct named_profile {
  std::string name;
  device_profile profile;
};

std::vector<named_profile> default_profiles() {
  // Intel's GPUs would spill the larger tile.
  return {{"nvidia", gpu(256, 32, 33)},     {"nvidia-hopper", hopper()},
          {"amd-wave32", gpu(256, 32, 33)}, {"amd-wave64", gpu(256, 64, 33)},
          {"intel", gpu(128, 16, 33)},      {"intel-no-fp64", gpu(128, 8, 34)},
          {"other-gpu", gpu(128, 32, 32)},  {"cpu-128", cpu(16, registers_of_128_bits)},
          {"cpu-256", cpu(32, 16)},         {"cpu-512", cpu(64, 32)}};
}

}  // namespace

device_profile default_profile(std::string_view name) {
  std::string names;
  for (const named_profile& known : default_profiles()) {
    if (known.name == name) return known.profile;
    names += ' ' + known.name;
  }
  detail::fail(error_code::invalid_argument, "there is no profile '{}'; the names are:{}", name,
               names);
}

}  // namespace clsolve
