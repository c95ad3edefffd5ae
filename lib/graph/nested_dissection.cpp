#include "core/fail.hpp"
#include "core/host_memory.hpp"
#include "graph/fill_order.hpp"

#ifdef CLSOLVE_WITH_SCOTCH

#include <cstdio>

#include <scotch.h>

#include <array>
#include <future>
#include <mutex>

namespace clsolve::detail {
namespace {

/// One multilevel separator for each part, and minimum fill on the small ones. Scotch's own default
/// tries two, refines them for longer and pads the leaves, which takes twice the time for no less
/// fill. Minimum fill does not see the nodes that a core stands for, so its parts are cut smaller.
constexpr const char* dissection_strategy =
    "n{{sep=/(load>{})?m{{vert=300,rat=0.8,low=h{{pass=6}}f{{move=100,pass=10,bal=0.3}},"
    "asc=f{{move=100,pass=10,bal=0.3}}}};,ole=f{{cmin=0,cmax=100000,frat=0}},ose=s}}";

/// The order depends on the number of threads, so that is the same on every host.
constexpr int dissection_threads = 4;

void check_scotch(int status) {
  if (status != 0)
    fail(error_code::out_of_memory, "the host ran out of memory in the nested dissection");
}

template <class Object, int (*Init)(Object*), void (*Exit)(Object*)>
class scotch_object {
 public:
  scotch_object() { check_scotch(Init(get())); }
  scotch_object(const scotch_object&) = delete;
  scotch_object& operator=(const scotch_object&) = delete;
  ~scotch_object() { Exit(get()); }
  Object* get() { return objects_.data(); }

 private:
  /// The second is room for the first to have grown, in a later Scotch with the same SONAME.
  std::array<Object, 2> objects_{};
};
using scotch_graph = scotch_object<SCOTCH_Graph, SCOTCH_graphInit, SCOTCH_graphExit>;

/// A context with its own random numbers, and with threads of ours: Scotch would bind its own to
/// cores.
class scotch_context {
 public:
  scotch_context() {
    check_scotch(SCOTCH_contextOptionSetNum(get(), SCOTCH_OPTIONNUMDETERMINISTIC, 1));
    check_scotch(SCOTCH_contextRandomClone(get()));
    SCOTCH_contextRandomSeed(get(), 1);
    // If a thread cannot be started, the promise is broken and the others end.
    std::promise<void> all_started;
    const std::shared_future<void> go = all_started.get_future();
    for (int k = 1; k < dissection_threads; ++k)
      helpers_.push_back(std::async(std::launch::async, [this, go, k] {
        go.get();
        SCOTCH_contextThreadImport2(get(), k);
      }));
    check_scotch(SCOTCH_contextThreadImport1(get(), dissection_threads));
    all_started.set_value();
    SCOTCH_contextThreadImport2(get(), 0);
  }
  SCOTCH_Context* get() { return context_.get(); }

 private:
  /// They return when the context ends, so they are awaited after that.
  std::vector<std::future<void>> helpers_;
  scotch_object<SCOTCH_Context, SCOTCH_contextInit, SCOTCH_contextExit> context_;
};

/// Debian's builds with 32-bit and with 64-bit integers have one SONAME, and an application may
/// bring any Scotch of its own.
bool is_expected_scotch() {
  int version = 0;
  int release = 0;
  int patch = 0;
  SCOTCH_version(&version, &release, &patch);
  return version == SCOTCH_VERSION && release == SCOTCH_RELEASE &&
         SCOTCH_numSizeof() == sizeof(SCOTCH_Num);
}

/// Well above the most that Scotch holds, with a stack and a heap for each thread. It crashes, or
/// returns no permutation, if an allocation fails.
extent bytes_for_dissection(const adjacency& graph) {
  const extent numbers = 12 * extent{graph.neighbours.count()} + 64 * extent{graph.size()};
  return numbers * extent{sizeof(SCOTCH_Num)} + (64 + 72 * dissection_threads) * mebibyte;
}

index_list dissect(const adjacency& graph, const index_list& weights) {
  const bool is_weighted = std::ranges::max(weights) > 1;
  // Scotch sets up some state of its own at the first call.
  static std::mutex setting_up;
  std::unique_lock lock(setting_up);
  scotch_context context;
  scotch_object<SCOTCH_Strat, SCOTCH_stratInit, SCOTCH_stratExit> strategy;
  check_scotch(SCOTCH_stratGraphOrder(
      strategy.get(), fmt::format(dissection_strategy, is_weighted ? 120 : 400).c_str()));

  using numbers = std::vector<SCOTCH_Num>;
  const numbers offsets(graph.offsets.begin(), graph.offsets.end());
  const numbers neighbours(graph.neighbours.begin(), graph.neighbours.end());
  const numbers loads(weights.begin(), weights.end());
  scotch_graph plain;
  scotch_graph bound;
  check_scotch(SCOTCH_graphBuild(plain.get(), 0, graph.size(), offsets.data(), nullptr,
                                 is_weighted ? loads.data() : nullptr, nullptr,
                                 graph.neighbours.count(), neighbours.data(), nullptr));
  check_scotch(SCOTCH_contextBindGraph(context.get(), plain.get(), bound.get()));
  lock.unlock();

  numbers order(to_size(graph.size()));
  check_scotch(SCOTCH_graphOrder(bound.get(), strategy.get(), nullptr, order.data(), nullptr,
                                 nullptr, nullptr));
  return {order.begin(), order.end()};
}

}  // namespace

bool can_dissect(const adjacency& graph) {
  return is_expected_scotch() && has_host_room(bytes_for_dissection(graph));
}

index_list nested_dissection(const adjacency& graph, const index_list& weights) try {
  if (!is_expected_scotch())
    fail(error_code::unsupported,
         "nested dissection needs Scotch {}.{} with {}-bit integers, but another has been loaded",
         SCOTCH_VERSION, SCOTCH_RELEASE, 8 * sizeof(SCOTCH_Num));
  if (graph.neighbours.empty()) return counting_up(graph.size());
  require_host_room(bytes_for_dissection(graph), "the nested dissection");
  // Scotch 7.0.3 gives the thread that calls it an affinity mask that it never saved.
  return std::async(std::launch::async, dissect, std::cref(graph), std::cref(weights)).get();
} catch (const std::system_error& e) {
  fail(error_code::out_of_memory, "the nested dissection cannot start its threads: {}", e.what());
}

}  // namespace clsolve::detail

#else

namespace clsolve::detail {

bool can_dissect(const adjacency& /*graph*/) { return false; }

index_list nested_dissection(const adjacency& /*graph*/, const index_list& /*weights*/) {
  fail(error_code::unsupported, "nested dissection needs a clsolve that was built with Scotch 7");
}

}  // namespace clsolve::detail

#endif
