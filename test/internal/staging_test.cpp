#include <clsolve/buffer.hpp>

#include "runtime/command_queue.hpp"
#include "runtime/executor.hpp"

#include <boost/test/unit_test.hpp>

#include <numeric>

namespace clsolve::detail {

BOOST_AUTO_TEST_SUITE(uploads)

BOOST_AUTO_TEST_CASE(staging_sends_every_piece_to_its_place) {
  constexpr std::size_t skipped = 5;
  const context ctx = context::create_default();
  std::vector<std::int32_t> wanted(3'000'001);
  const buffer<std::int32_t> target(ctx, wanted);
  for (const std::int32_t first : {1, 7}) {
    std::vector<std::int32_t> sent(wanted.size() - skipped);
    std::iota(sent.begin(), sent.end(), first);
    std::ranges::copy(sent, wanted.begin() + skipped);
    ctx.executor().queue().staging().send(sent.data(), cl::Buffer(target.handle(), true),
                                          4 * skipped, 4 * sent.size());
    BOOST_TEST((target.read() == wanted));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::detail
