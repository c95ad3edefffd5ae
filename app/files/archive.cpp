// Zip and tar files, such as NumPy's .npz and the SuiteSparse collection's .tar.gz, and files that
// are compressed otherwise than by gzip. Nothing is unpacked to the disk.

#include "files/formats.hpp"
#include "files/numpy.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

namespace clsolve::files {
namespace {

class archive_reader {
 public:
  explicit archive_reader(input_stream& in) : in_(in) {
    if (!handle_) throw std::bad_alloc();
    for (const auto support :
         {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_tar,
          archive_read_support_format_zip_streamable, archive_read_support_format_raw})
      support(handle_.get());
    checked(archive_read_open(handle_.get(), this, nullptr, supply, nullptr));
  }

  /// Null after the last.
  archive_entry* next() {
    // libarchive would unpack what it skips, out of sight of the limit.
    while (is_in_member_ && read(skipped_.data(), skipped_.size()) > 0) {
    }
    is_in_member_ = true;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    in_.check_unpacked(archive_filter_bytes(handle_.get(), 0));
    // A warning here is about a name's encoding.
    return status == ARCHIVE_WARN || checked(status) != ARCHIVE_EOF ? entry : nullptr;
  }

  /// Whether this is one compressed file, with no archive around it.
  bool is_bare() const { return archive_format(handle_.get()) == ARCHIVE_FORMAT_RAW; }

  std::size_t read(char* to, std::size_t count) {
    std::size_t got = 0;
    for (la_ssize_t more = 1; more > 0 && got < count; got += static_cast<std::size_t>(more))
      more = checked(archive_read_data(handle_.get(), to + got, count - got));
    unpacked_ += static_cast<int64_t>(got);
    in_.check_unpacked(unpacked_);
    return got;
  }

 private:
  static la_ssize_t supply(archive* /*handle*/, void* self, const void** bytes) noexcept {
    auto& reader = *static_cast<archive_reader*>(self);
    try {
      const std::string_view more = reader.in_.next_bytes(1 << 16);
      *bytes = more.data();
      return std::ssize(more);
    } catch (...) {
      reader.fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  la_ssize_t checked(la_ssize_t status) const {
    if (fault_) std::rethrow_exception(fault_);
    if (status >= 0) return status;
    const char* cause = archive_error_string(handle_.get());
    fail(in_, "the archive is damaged or cut short: {}", cause != nullptr ? excerpt(cause) : "");
  }

  input_stream& in_;
  bool is_in_member_ = false;
  /// The bytes of all the members so far.
  int64_t unpacked_ = 0;
  std::vector<char> skipped_ = std::vector<char>(1 << 16);
  std::exception_ptr fault_;
  std::unique_ptr<archive, decltype(&archive_read_free)> handle_{archive_read_new(),
                                                                 archive_read_free};
};

/// In the SuiteSparse collection, NAME/NAME.mtx is the matrix and NAME/NAME_b.mtx goes with it.
role role_in_collection(const std::string& folder, const std::string& stem) {
  if (stem == folder) return role::matrix;
  return stem == folder + "_b" ? role::right_hand_side : role_by_name(stem);
}

/// The last folder of a path, and the file's name without its extension.
std::pair<std::string, std::string> folder_and_stem(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const std::string_view folders =
      path.substr(0, path.size() - std::min(name.size() + 1, path.size()));
  return {std::string(folders.substr(folders.rfind('/') + 1)),
          std::string(name.substr(0, name.rfind('.')))};
}

void add_member(input_stream& member, std::string_view path, const request& wanted,
                std::vector<item>& items) {
  const auto [folder, stem] = folder_and_stem(path);
  const role own = role_in_collection(folder, stem);
  request for_member = wanted;
  if (own == role::right_hand_side) for_member.role = own;
  for (item& one : read_stream(member, for_member)) {
    one.is_whole_file = false;
    const bool is_main = one.role == role::other || one.role == role::matrix;
    one.name = is_main ? stem : fmt::format("{}.{}", stem, one.name);
    if (is_main) one.role = own;
    items.push_back(std::move(one));
  }
}

}  // namespace

std::vector<item> read_archive(input_stream& in, const request& wanted) {
  archive_reader reader(in);
  std::vector<item> items;
  std::map<std::string, numpy_array> arrays;
  while (archive_entry* entry = reader.next()) {
    const char* name = archive_entry_pathname(entry);
    const std::string path = name != nullptr ? name : "";
    if (path.starts_with("xl/") || path == "content.xml")
      fail(in, "this is a spreadsheet; save it as CSV");
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const int64_t size = archive_entry_size(entry);
    input_stream member(
        in, reader.is_bare() ? in.name() : fmt::format("{}, in {}", in.name(), excerpt(path)),
        [&](char* to, std::size_t count) { return reader.read(to, count); },
        size > 0 ? std::optional(size) : std::nullopt);
    const format found = format_of(member.start());
    if (reader.is_bare()) {
      if (found == format::archive) fail(in, "the archive is damaged, or inside another");
      return read_stream(member, wanted);
    }
    if (found == format::npy) arrays[folder_and_stem(path).second] = read_npy(member);
    if (found == format::matrix_market || found == format::harwell_boeing)
      add_member(member, path, wanted, items);
  }
  std::ranges::move(items_of(in, arrays), std::back_inserter(items));
  if (items.empty())
    fail(in, "the archive holds no Matrix Market, Harwell-Boeing or NumPy file; unpack it first");
  return items;
}

}  // namespace clsolve::files
