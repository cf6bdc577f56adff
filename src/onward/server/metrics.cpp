#include "onward/server/metrics.h"

#include <fmt/core.h>
#include <algorithm>

#include "onward/base/os.h"

namespace onward::server {
namespace {

// Prometheus's text format, one family of samples after another.
class Exposition {
 public:
  Exposition& family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
    return *this;
  }

  void sample(double value, const std::string& labels = {}, std::string_view suffix = {}) {
    text += fmt::format("{}{}{} {}\n", name_, suffix, labels.empty() ? "" : "{" + labels + "}", value);
  }

  std::string text;

 private:
  std::string_view name_;
};

std::string labels_of(const ServedModel& model) {
  std::string name;
  for (const char c : model.name())
    name += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return fmt::format(R"(model="{}",kind="{}")", name, model.kind());
}

void add_models(Exposition& out, const Models& models) {
  out.family("onward_model_version", "gauge", "1 at the start, and one more for each file that went live");
  for (const ServedModel& model : models) out.sample(model.state().version, labels_of(model));
  out.family("onward_model_refusals_total", "counter", "Replaced files that could not be loaded");
  for (const ServedModel& model : models) out.sample(model.state().refusals, labels_of(model));
}

}  // namespace

void Metrics::count_response(std::string_view path, int status, double seconds) {
  const std::lock_guard lock(mutex_);
  ++responses_[{path, status}];
  Durations& durations = durations_[path];
  ++durations.counts[std::ranges::lower_bound(kBounds, seconds) - kBounds.begin()];
  durations.sum += seconds;
}

void Metrics::count_refusal(int status) {
  const std::lock_guard lock(mutex_);
  ++responses_[{"none", status}];
}

void Metrics::count_batch(std::size_t queries) {
  const std::lock_guard lock(mutex_);
  ++batches_;
  queries_ += queries;
}

std::string Metrics::text(const Models& models, std::size_t connections) const {
  Exposition out;
  add_models(out, models);
  out.family("onward_connections", "gauge", "Open connections").sample(connections);
  out.family("process_resident_memory_bytes", "gauge", "Memory in use").sample(os::resident_bytes());

  const std::lock_guard lock(mutex_);
  out.family("onward_queries_total", "counter", "Queries put to a model").sample(queries_);
  out.family("onward_batches_total", "counter", "The batches that they were put in").sample(batches_);
  out.family("onward_requests_total", "counter", "Responses. The path is none if the request was not read");
  for (const auto& [key, count] : responses_)
    out.sample(count, fmt::format(R"(path="{}",status="{}")", key.first, key.second));
  out.family("onward_request_seconds", "histogram", "From a request's last byte until its response is ready");
  for (const auto& [path, durations] : durations_) {
    const std::string label = fmt::format(R"(path="{}")", path);
    std::size_t total = 0;
    for (std::size_t i = 0; i < durations.counts.size(); ++i) {
      const std::string bound = i < kBounds.size() ? fmt::format("{}", kBounds[i]) : "+Inf";
      out.sample(total += durations.counts[i], fmt::format(R"({},le="{}")", label, bound), "_bucket");
    }
    out.sample(durations.sum, label, "_sum");
    out.sample(total, label, "_count");
  }
  return out.text;
}

}  // namespace onward::server
