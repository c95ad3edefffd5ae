#include "distributed/halo.hpp"

#include "blas/vector.hpp"

namespace clsolve::detail {

struct halo::links {
  extent own;
  list<remote_index> ghosts;
  std::unique_ptr<star_forest> forest;
  device_array border;

  index_list zeros_for_border(int words) const {
    return index_list::filled(border.ref().rows * words);
  }
  index_list zeros_for_ghosts(int words) const {
    return index_list::filled(extent{ghosts.count()} * words);
  }
};

halo::halo(executor& exec, const rank_group& ranks, extent own, std::vector<remote_index> ghosts)
    : ranks_(ranks) {
  if (ranks.is_alone()) return;
  std::unique_ptr<star_forest> forest = ranks.begin_exchange().connect(own, ghosts);
  device_array border = device_copy(exec, forest->border());
  links_ = std::make_shared<links>(own, std::move(ghosts), std::move(forest), std::move(border));
}

halo halo::widened(extent factor) const {
  halo made = *this;
  made.width_ *= factor;
  return made;
}

halo halo::of_items() const {
  halo made = *this;
  made.width_ = 1;
  return made;
}

extent halo::ghosts() const { return links_ ? links_->ghosts.count() * width_ : 0; }
extent halo::bytes() const { return links_ ? bytes_of(links_->border) : 0; }

remote_index halo::origin_of(extent ghost) const {
  const remote_index item = links_->ghosts[ghost / width_];
  return {item.rank, static_cast<std::int32_t>(item.index * width_ + ghost % width_)};
}

csr_ref halo::own_rows(const executor& exec, const csr_ref& all) const {
  if (ghosts() == 0) return all;
  csr_ref own = all;
  own.rows -= ghosts();
  own.offsets = row_range(all.offsets, 0, own.rows + 1);
  own.entries = download<std::int32_t>(exec, row_range(all.offsets, own.rows, 1))[0];
  return own;
}

int halo::words_in_item(element_type type) const {
  return static_cast<int>(width_ * size_of(type) / size_of(element_type::int32));
}

matrix_ref halo::ghost_part(const matrix_ref& all) const {
  return row_range(all, links_ ? links_->own * width_ : 0, ghosts());
}

void halo::move_border(const executor& exec, const matrix_ref& all, const scratch& packed,
                       bool unpacks) const {
  if (packed.ref().empty()) return;
  launch_loop(exec, patterns_key(), "move_items", packed.ref().rows,
              {links_->border, links_->border.ref().rows, words_in_item(all.type), all.memory,
               all.offset * size_of(all.type) / size_of(element_type::int32),
               argument(packed.memory(), packed.ref().rows), unpacks});
}

index_list halo::border_of(executor& exec, const matrix_ref& own) const {
  if (!links_) return {};
  const scratch packed(exec, element_type::int32,
                       links_->border.ref().rows * words_in_item(own.type));
  move_border(exec, own, packed, false);
  return download<std::int32_t>(exec, packed.ref());
}

index_list halo::broadcast(const index_list& border, element_type type) const {
  if (!links_) return {};
  const int words = words_in_item(type);
  index_list got = links_->zeros_for_ghosts(words);
  ranks_.begin_exchange([held = links_, words] {
    held->forest->broadcast(held->zeros_for_border(words).data(),
                            held->zeros_for_ghosts(words).data(), words);
  });
  links_->forest->broadcast(border.data(), got.data(), words);
  return got;
}

void halo::share(executor& exec, const matrix_ref& all) const {
  if (links_) upload(exec, fetch(exec, all).data(), ghost_part(all));
}

void halo::collect(executor& exec, const matrix_ref& all, reduction how) const {
  if (!links_) return;
  const int words = words_in_item(all.type);
  const index_list given = download<std::int32_t>(exec, ghost_part(all));
  index_list border = border_of(exec, all);
  ranks_.begin_exchange([held = links_, how, words] {
    held->forest->reduce(how, held->zeros_for_ghosts(words).data(),
                         held->zeros_for_border(words).data(), words);
  });
  links_->forest->reduce(how, given.data(), border.data(), words);
  const scratch packed(exec, element_type::int32, border.count());
  upload(exec, border.data(), packed.ref());
  move_border(exec, all, packed, true);
  set_zero(exec, ghost_part(all));
}

device_array halo::extended(executor& exec, device_array own) const {
  if (!links_) return own;
  const extent count = links_->own * width_;
  device_array all(exec, own.ref().type, count + ghosts());
  copy_bytes(exec, row_range(own.ref(), 0, count), row_range(all.ref(), 0, count));
  share(exec, all.ref());
  return all;
}

ghosted_vector::ghosted_vector(executor& exec, const halo& ghosts, const matrix_ref& own)
    : all_(exec, own.type, own.rows + ghosts.ghosts()) {
  assign(exec, own, ghosts.own_part(ref()));
  ghosts.share(exec, ref());
}

}  // namespace clsolve::detail
