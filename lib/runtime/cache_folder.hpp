#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace clsolve::detail {

/// A folder of files that each hold a key and its value. Any number of processes may share it,
/// since a file appears whole or not at all. docs/compatibility.md has the format.
class cache_folder {
 public:
  cache_folder(std::filesystem::path folder, std::int64_t limit);

  /// Nothing if there is no such entry. Throws if there is one that is damaged or for another key.
  std::optional<std::string> read(std::string_view name, std::string_view key) const;

  /// Then removes the entries that have gone unused for longest, until the rest fit the limit.
  /// Throws if it cannot write.
  void write(std::string_view name, std::string_view key, std::string_view value) const;

 private:
  std::filesystem::path path_of(std::string_view name, std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  std::uintmax_t limit_;
};

}  // namespace clsolve::detail
