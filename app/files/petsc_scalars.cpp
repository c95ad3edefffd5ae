#include "files/petsc_scalars.hpp"

#include "files/binary.hpp"

#include <cmath>
#include <set>

namespace clsolve::files {
namespace {

/// The cost of what no matrix holds: an infinity, a NaN or a subnormal number.
constexpr double absurd_cost = 200;

std::uint64_t big_endian_word(std::string_view bytes) {
  std::uint64_t word = 0;
  for (const char byte : bytes.substr(0, 8)) word = word << 8 | static_cast<unsigned char>(byte);
  return word;
}

/// IEEE 754's binary128 has a sign, 15 bits of exponent and 112 of fraction.
double rounded_quadruple(std::string_view bytes) {
  const std::uint64_t high = big_endian_word(bytes);
  const auto exponent = static_cast<int>(high >> 48 & 0x7FFF);
  const std::uint64_t fraction = high << 16 >> 1 | big_endian_word(bytes.substr(8)) >> 49;
  const double size =
      exponent == 0 ? 0
                    : std::ldexp(static_cast<double>(fraction | 1ULL << 63), exponent - 16383 - 63);
  return high >> 63 == 0 ? size : -size;
}

/// The bits of a number's digits and exponent, in binary, in decimal or as an integer, whichever
/// are fewest.
template <class Real>
double cost_of(Real value) {
  if (value == 0) return 0;
  if (!std::isnormal(value)) return absurd_cost;
  const int exponent = std::ilogb(value);
  const auto whole = static_cast<std::uint64_t>(std::ldexp(std::abs(double{value}), 52 - exponent));
  const int bits = 52 - std::countr_zero(whole);
  // Unless a fraction is short, it fills a single or a double.
  const double binary = std::min(1.5 * bits, bits <= 23 ? 23.0 : 52.0);

  const std::string text = fmt::format("{}", std::abs(value));
  std::string digits = text.substr(0, text.find('e'));
  std::erase(digits, '.');
  const std::size_t count = digits.find_last_not_of('0') + 1 - digits.find_first_not_of('0');
  const double decimal = std::log2(10.0) * static_cast<double>(count);
  // Sizes past about ten decades grow rare.
  const double rarity = std::max(std::abs(exponent) - 32, 0) / 8.0;
  const double integer = value == std::trunc(value) ? exponent : absurd_cost;
  return rarity +
         std::min({binary + std::log2(1 + std::abs(exponent)),
                   decimal + std::log2(1 + std::abs(exponent * std::log10(2.0))), integer});
}

/// The second halves of real numbers have exponents that are scattered at random, while imaginary
/// parts keep near some multiple of the real ones.
double cost_of_scatter(const numbers& values) {
  std::vector<double> gaps;
  for (int64_t k = 0; k < values.size(); ++k)
    if (std::isnormal(values[k].real()) && std::isnormal(values[k].imag()))
      gaps.push_back(std::logb(values[k].imag()) - std::logb(values[k].real()));
  if (gaps.empty()) return 0;
  std::ranges::sort(gaps);
  const double median = gaps[gaps.size() / 2];
  double sum = std::abs(median);
  for (const double gap : gaps) sum += std::abs(gap - median);
  return sum / 4;
}

/// Up to a thousand of the distinct scalars, from all over the arrays.
std::set<std::string_view> sample_of(const std::vector<std::string_view>& arrays,
                                     std::size_t width) {
  std::set<std::string_view> sample;
  for (const std::string_view array : arrays) {
    // An odd stride does not keep to every other row.
    const std::size_t stride = (array.size() / width >> 16 | 1) * width;
    for (std::size_t at = 0; at < array.size() && sample.size() < 1000; at += stride)
      sample.insert(array.substr(at, width));
  }
  return sample;
}

}  // namespace

bool is_complex(scalar_type type) { return type >= scalar_type::complex_single; }

std::size_t bytes_of(scalar_type type) {
  constexpr std::array<std::size_t, 6> widths{4, 8, 16, 8, 16, 32};
  return widths.at(static_cast<std::size_t>(type));
}

std::string_view name_of(scalar_type type) {
  return scalar_type_names.at(static_cast<std::size_t>(type));
}

numbers scalars_in(std::string_view bytes, scalar_type type) {
  numbers values{.is_complex = is_complex(type)};
  const std::size_t part = bytes_of(type) / (values.is_complex ? 2 : 1);
  if (!append_numbers(bytes, {'f', part, std::endian::big}, values.parts))
    for (; !bytes.empty(); bytes.remove_prefix(part))
      values.parts.push_back(rounded_quadruple(bytes));
  return values;
}

type_evidence weigh_types(const std::vector<std::string_view>& arrays, std::size_t width) {
  const bool is_narrow = width == 8;
  type_evidence found;
  numbers pairs{.is_complex = true};
  for (const std::string_view bytes : sample_of(arrays, width)) {
    const double real =
        scalars_in(bytes, is_narrow ? scalar_type::real_double : scalar_type::real_quadruple)
            .real(0);
    const complex pair =
        scalars_in(bytes, is_narrow ? scalar_type::complex_single : scalar_type::complex_double)[0];
    if (pair == real) continue;
    pairs.append(pair, true);
    found.has_second_halves = found.has_second_halves || pair.imag() != 0;
    found.cost_as_real += real == 0 ? absurd_cost : cost_of(real);
    // These are the bits of a quadruple that a double lacks.
    if (!is_narrow && big_endian_word(bytes.substr(8)) << 4 != 0) found.cost_as_real += 60;
    for (const double part : {pair.real(), pair.imag()})
      found.cost_as_complex += is_narrow ? cost_of(static_cast<float>(part)) : cost_of(part);
  }
  found.cost_as_complex += cost_of_scatter(pairs);
  return found;
}

}  // namespace clsolve::files
