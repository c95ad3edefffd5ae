#include "runtime/cache_folder.hpp"

#include "core/fail.hpp"
#include "core/output_file.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

namespace clsolve::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_extension = ".clsolve";

uLong crc_of(std::string_view bytes, uLong start = 0) {
  return crc32_z(start, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string heading_of(std::string_view key, std::string_view value) {
  return fmt::format("clsolve cache 1 {} {} {:08x}\n", key.size(), value.size(),
                     crc_of(value, crc_of(key)));
}

}  // namespace

cache_folder::cache_folder(fs::path folder, std::int64_t limit)
    : folder_(std::move(folder)), limit_(static_cast<std::uintmax_t>(limit)) {
  require(limit >= 0, "the cache's limit cannot be negative");
}

fs::path cache_folder::path_of(std::string_view name, std::string_view key) const {
  return folder_ / fmt::format("{}-{:08x}{}", name, crc_of(key), entry_extension);
}

std::optional<std::string> cache_folder::read(std::string_view name, std::string_view key) const {
  const fs::path path = path_of(name, key);
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return std::nullopt;
  // The size is the open file's own, since another process may replace it meanwhile.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (size < 0 || std::cmp_greater(size, limit_)) return std::nullopt;
  std::string contents(static_cast<std::size_t>(size), '\0');
  file.seekg(0).read(contents.data(), size);

  const std::size_t key_start = contents.find('\n') + 1;
  const std::string_view body = std::string_view(contents).substr(key_start);
  if (!body.starts_with(key) || !contents.starts_with(heading_of(key, body.substr(key.size()))))
    fail(error_code::bad_file, "{} is damaged, or is for another driver or release",
         display_name(path));
  std::error_code read_only;
  fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
  return contents.substr(key_start + key.size());
}

void cache_folder::write(std::string_view name, std::string_view key,
                         std::string_view value) const {
  const std::string heading = heading_of(key, value);
  if (heading.size() + key.size() + value.size() <= limit_) {
    // Opening the file gives the error.
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    output_file out(path_of(name, key));
    out.print("{}{}{}", heading, key, value);
    out.commit();
  }
  trim();
}

void cache_folder::trim() const {
  // Another process may remove any file first.
  std::error_code gone;
  const auto yesterday = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_, gone)) {
    const fs::file_time_type used = file.last_write_time(gone);
    if (gone) continue;
    if (temporary_file::is_one(file.path()) && used < yesterday) fs::remove(file, gone);
    const std::uintmax_t size = file.file_size(gone);
    if (!gone && file.path().extension() == entry_extension)
      entries.emplace_back(used, size, file.path());
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [used, size, path] : entries) {
    total += size;
    if (total > limit_) fs::remove(path, gone);
  }
}

}  // namespace clsolve::detail
