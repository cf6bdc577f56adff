#include "onward/sessions/scoring/timeline.h"

#include <algorithm>
#include <cmath>

namespace onward::sessions {

Timeline::Timeline(const clicks::Log& log, const std::vector<Index>& numbers,
                   const std::vector<bool>& learned, const Clock& before)
    : log_(log), numbers_(numbers), learned_(learned), dated_(ranks().total(log.sessions.times.size()) > 0) {
  if (dated_) return;
  std::vector<std::size_t> clicks(log.sessions.size());
  for (std::size_t session = 0; session < clicks.size(); ++session)
    clicks[session] = log.sessions[session].size();
  const double all = log.share.sum_before(clicks), old = ranks().total(std::ranges::count(learned, true));
  // A model that knows real dates takes clicks without any to be of its newest day.
  const double days_a_click = before.dated != 0 ? 0 : kUndatedDays / std::max(before.clicks + all - old, 1.0);
  session_days_.resize(clicks.size());
  for (std::size_t session = 0; session < clicks.size(); ++session)
    session_days_[session] =
        before.now + days_a_click * (clicks[session] + log.sessions[session].size() - old);
}

std::size_t Timeline::ended_by(double day) const {
  std::size_t count = log_.sessions.size();
  while (count > 0 && last_day(count - 1) > day) --count;
  return count;
}

std::size_t Timeline::before(std::size_t place) const {
  const std::vector<std::size_t>& places = share().places;
  return share().is_whole() ? place : std::ranges::lower_bound(places, place) - places.begin();
}

std::pair<double, double> Timeline::days(std::size_t begin, std::size_t end) const {
  double first = INFINITY, last = -INFINITY;
  for (std::size_t session = begin; session < end; ++session) {
    for (std::size_t event = sessions().offsets[session]; event < sessions().offsets[session + 1]; ++event) {
      first = std::min(first, day(session, event));
      last = std::max(last, day(session, event));
    }
  }
  Jagged<double> all;
  ranks().gather({first, last}, all);
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    first = std::min(first, all[rank][0]);
    last = std::max(last, all[rank][1]);
  }
  return {first, last};
}

}  // namespace onward::sessions
