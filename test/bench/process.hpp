#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

// For entrants that run in a process of their own.

namespace clsolve::bench {

/// A file of the build, by its path from the benchmark's own folder.
inline std::filesystem::path built_file(const std::string& path) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(path).lexically_normal();
}

/// Discards the program's standard output, and throws unless it succeeds.
inline void run_to_end(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (status != 0 || waitpid(child, &status, 0) < 0 || status != 0)
    throw std::runtime_error("a run under " + words[0] + " failed");
}

}  // namespace clsolve::bench
