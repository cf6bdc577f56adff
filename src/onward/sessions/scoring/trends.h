#pragma once

#include <array>

#include "onward/sessions/scoring/timeline.h"
#include "onward/store/model_file.h"

namespace onward::sessions {

// In days, each a quarter of the one before.
inline constexpr std::array kHalfLives{128.0, 32.0, 8.0, 2.0, 0.5, 0.125};
// A number for each of those.
using Rates = std::array<float, kHalfLives.size()>;

// How fast interest fades: what a visit of each half-life says of the coming day's.
struct Fade {
  Rates weights{1};
  double days = 0;  // That the log spanned from which they were learned.
};

// How many sessions have visited each item, in counts that fade at several speeds.
class Trends {
 public:
  struct Record {
    Rates visits{};
    float returns = 0;  // Further clicks of the same visit, at the longest half-life.
    float missed = 0;   // Until its first click, the visits that a typical item has had since it was met.
  };

  // Counts the sessions from `begin` up to `end`, and moves the clock to their newest event. Events that were
  // learned before are left out, unless `again`. If ranks share the log, each calls this.
  void add(const Timeline& timeline, std::size_t begin, std::size_t end, bool again = false);
  // Items that join count as met after the clicks that are added next.
  void grow(std::size_t item_count) {
    met_ = records_.size();
    records_.resize(item_count);
  }
  // Brings popular() up to date. `clicks` breaks ties.
  void rank(const std::vector<std::size_t>& clicks);

  bool empty() const { return records_.empty(); }
  const Clock& clock() const { return clock_[0]; }
  const Rates& totals() const { return totals_; }
  const Fade& fade() const { return fade_[0]; }
  void set_fade(const Fade& fade) { fade_[0] = fade; }

  // An item that was added to a trained model has none yet.
  const Record& operator[](Index item) const { return item < records_.size() ? records_[item] : kNew; }
  bool is_clicked(Index item) const { return (*this)[item].visits[0] > 0; }
  std::size_t clicked_count() const { return popular_.size(); }
  // Its expected share of the coming day's visits.
  float share(Index item) const { return weighted((*this)[item].visits) / weighted(totals_); }
  // From 1 down to 0, how far an item that nobody has clicked still counts as new.
  float novelty(Index item) const;
  // The clicked items, by their share.
  std::span<const Index> popular() const { return popular_; }
  // Each half-life's part in the shares.
  Rates mixture() const;

  void read(ModelReader& file, std::size_t item_count);
  void add_to(ModelWriter& file) const;

 private:
  static const Record kNew;

  float weighted(const Rates& rates) const {
    float sum = 1e-30f;
    for (std::size_t i = 0; i < rates.size(); ++i) sum += fade().weights[i] * rates[i];
    return sum;
  }
  void count_missed(double visits);
  void sum_up();

  std::vector<Record> records_;
  std::vector<Index> popular_;
  // One of each, as the file has them.
  std::vector<Clock> clock_{Clock()};
  std::vector<Fade> fade_{Fade()};
  Rates totals_{};
  std::size_t met_ = 0;
};

// What one event of this age counts at each half-life.
Rates faded(double days);

}  // namespace onward::sessions
