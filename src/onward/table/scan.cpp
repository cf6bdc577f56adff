// The part of Table that reads rows, on one thread or several.

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "onward/base/parallel.h"
#include "onward/base/stopwatch.h"
#include "onward/table/table.h"

namespace onward::table {
namespace {

// Lets numbered batches through each of several stages in order.
class Sequencer {
 public:
  explicit Sequencer(std::size_t stages) : next_(stages) {}

  // Returns false, without calling `body`, if another worker has failed.
  template <class Body>
  bool take(std::size_t stage, std::size_t batch, const Body& body) {
    const auto is_due = [&] { return failed_ || next_[stage] == batch; };
    // Most waits are shorter than it takes to wake a thread.
    for (const Stopwatch waiting; !is_due() && waiting.seconds() < 3e-4;) std::this_thread::yield();
    std::unique_lock lock(mutex_);
    changed_.wait(lock, is_due);
    if (failed_) return false;
    lock.unlock();
    body();
    lock.lock();
    ++next_[stage];
    changed_.notify_all();
    return true;
  }

  void fail() {
    const std::lock_guard lock(mutex_);
    failed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::atomic<std::size_t>> next_;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void Table::for_each_row(const std::function<void(const Row&)>& read) {
  scan_on(1, [&](std::size_t, const Row& row) { read(row); }, {});
}

void Table::scan(const Read& read, const std::vector<Stage>& stages) {
  scan_on(thread_count(), read, stages);
}

void Table::scan_on(std::size_t workers, const Read& read, std::vector<Stage> stages) {
  std::vector<BadRows> found(workers);
  stages.emplace_back([&](std::size_t worker) { tolerance_.check(bad_rows_ += found[worker], false); });
  Sequencer sequencer(stages.size());
  std::mutex fetching;
  std::size_t fetched = 0;

  const auto work_on_next = [&](std::size_t worker, std::unique_ptr<RowBatch>& batch) {
    std::unique_lock lock(fetching);
    const bool already_split = first_ != nullptr;
    if (already_split) batch = std::move(first_);
    if (!already_split && !source_->fetch(*batch)) return false;
    const std::size_t number = fetched++;
    lock.unlock();

    if (!already_split) source_->split(*batch);
    found[worker] = read_batch(*batch, worker, read);
    for (std::size_t stage = 0; stage < stages.size(); ++stage) {
      if (!sequencer.take(stage, number, [&] { stages[stage](worker); })) return false;
    }
    return true;
  };
  parallel_tasks(workers, [&](std::size_t worker) {
    try {
      for (auto batch = std::make_unique<RowBatch>(); work_on_next(worker, batch);) batch->clear_rows();
    } catch (...) {
      sequencer.fail();
      throw;
    }
  });
  tolerance_.check(bad_rows_, true);
}

BadRows Table::read_batch(RowBatch& batch, std::size_t worker, const Read& read) const {
  std::vector<Problem>& problems = batch.problems;
  BadRows bad;
  bad.rows = batch.lines.size() + batch.skipped;
  const std::size_t width = column_names().size();
  for (std::size_t i = 0; i < batch.lines.size(); ++i) {
    try {
      read(worker, Row(name_, batch, i, width));
    } catch (const BadRow& error) {
      if (++bad.count <= BadRows::kMaxExamples) problems.push_back({batch.lines[i], error.what()});
    }
  }
  bad.count += batch.skipped;
  std::stable_sort(problems.begin(), problems.end(),
                   [](const auto& a, const auto& b) { return a.line < b.line; });
  for (const Problem& problem : std::span(problems).first(std::min(bad.count, BadRows::kMaxExamples))) {
    bad.examples.push_back(fmt::format("{}, {} {}: {}", name_, batch.unit, problem.line, problem.cause));
  }
  return bad;
}

}  // namespace onward::table
