#include <clsolve/detail/files.hpp>

#include "files/builder.hpp"

#include <bit>

namespace clsolve::files {
namespace {

/// One column has one dimension.
template <class T>
std::string as_npy(const host_matrix<T>& x) {
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': True, 'shape': ({},{}), }}",
                                   std::endian::native == std::endian::big ? '>' : '<',
                                   std::is_same_v<T, double> ? "f8" : "c16", x.rows(),
                                   x.cols() == 1 ? "" : fmt::format(" {}", x.cols()));
  // With the signature and this length, the values start at byte 128.
  constexpr char length = 118;
  header.resize(length - 1, ' ');
  std::string bytes = fmt::format("\x93NUMPY\1{0}{1}{0}{2}\n", '\0', length, header);
  for (const std::byte byte : std::as_bytes(std::span(x.values())))
    bytes += static_cast<char>(byte);
  return bytes;
}

/// Each number has the fewest digits that read back the same. A whole one keeps its point, so that
/// a comma after it is never taken for a decimal one.
template <class T>
std::string as_text(const host_matrix<T>& x, char separator) {
  std::string text;
  for (int64_t i = 0; i < x.rows(); ++i)
    for (int64_t j = 0; j < x.cols(); ++j) {
      const T value = x.values().begin()[i + j * x.rows()];
      fmt::format_to(std::back_inserter(text), "{:#}", std::real(value));
      if constexpr (std::is_same_v<T, complex>)
        fmt::format_to(std::back_inserter(text), "{:+#}j", value.imag());
      text += j + 1 < x.cols() ? separator : '\n';
    }
  return text;
}

}  // namespace

template <class T>
void write(const std::filesystem::path& path, const host_matrix<T>& x, output_format format) {
  if (format == output_format::matrix_market) return write_matrix_market(path, x);
  detail::write_whole_file(path, format == output_format::npy
                                     ? as_npy(x)
                                     : as_text(x, format == output_format::csv ? ',' : ' '));
}

template void write(const std::filesystem::path&, const host_matrix<double>&, output_format);
template void write(const std::filesystem::path&, const host_matrix<complex>&, output_format);

}  // namespace clsolve::files
