#pragma once

#include <cmath>

#include "onward/sessions/model/srgnn.h"

namespace onward::sessions {

// The network's logits for some sessions, none of them empty. It lasts until its thread's next query.
class NetworkPass {
 public:
  static constexpr float kNoLogit = INFINITY;

  // The index is of the network's items. The filter's lists need not be in order.
  NetworkPass(const SrGnn& network, const RowIndex& index, std::span<const SessionView> sessions,
              RowFilter filter);

  std::span<const SessionView> sessions() const { return sessions_; }
  std::span<const std::uint8_t> flags() const { return flags_; }
  bool allows(std::size_t session, Index item) const;

  // Those of a session's own items that have a repeat bonus, if the filter allows them.
  std::span<const Scored> repeats(std::size_t session) const { return repeats_[session]; }
  // The best of all other items that it allows.
  Jagged<Scored> others(std::size_t k) const;
  // The best of both.
  Jagged<Scored> best(std::size_t k) const;
  // Replaces each kNoLogit in the sessions' lists. Those items must not be among the repeats.
  void fill_in(Jagged<Scored>& lists) const;

 private:
  const SrGnn& network_;
  const RowIndex& index_;
  std::span<const SessionView> sessions_;
  std::span<const std::uint8_t> flags_;
  Var vectors_;
  Jagged<Scored> repeats_;
  Jagged<Index> unwanted_, left_out_;  // Ascending. The second has the repeats too.
};

}  // namespace onward::sessions
