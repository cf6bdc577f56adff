#include "onward/sessions/queries/export.h"

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "onward/base/error.h"
#include "onward/base/output_file.h"
#include "onward/base/parallel.h"
#include "onward/sessions/data/events.h"
#include "onward/table/csv_writer.h"

namespace onward::sessions {
namespace {

// A comma, and the shortest text that reads back as the same number.
template <class Number>
void append_number(std::string& out, Number number) {
  std::array<char, 32> text{','};
  out.append(text.data(), std::to_chars(text.data() + 1, text.data() + text.size(), number).ptr);
}

// Threads call `format(Part, text)` on batches of the records, a few at a time so that memory stays small.
template <class Format>
void write_in_batches(const std::string& path, FileKind kind, const std::string& header, std::size_t count,
                      std::size_t batch_size, const Format& format) {
  OutputFile file(path, kind);
  file.write(header + "\n");
  std::vector<std::string> texts(32 * thread_count());
  for (std::size_t first = 0; first < count; first += texts.size() * batch_size) {
    parallel_batches(std::min(count - first, texts.size() * batch_size), batch_size, [&](Part batch) {
      // Neighbouring strings share a cache line, so a thread appends to one of its own.
      std::string text = std::move(texts[batch.index]);
      format(Part{batch.index, first + batch.begin, first + batch.end}, text);
      texts[batch.index] = std::move(text);
    });
    for (std::string& text : texts) {
      file.write(text);
      text.clear();
    }
  }
  file.commit();
}

clicks::Events known_sessions(const Items& items, const clicks::Log& log) {
  return known_clicks(renumber(log.sessions, log, items), items.size());
}

// Very long lists go a few sessions at a time.
std::size_t batch_size(const Recommender& recommender, const Query& query) {
  return std::clamp<std::size_t>(100'000 / (std::min(query.k, recommender.items().size()) + 1), 1,
                                 2 * recommender.batch_size());
}

Jagged<Scored> rank_batch(const Recommender& recommender, const clicks::Events& sessions, Part batch,
                          const Query& query) {
  std::vector<SessionView> views;
  for (std::size_t session = batch.begin; session < batch.end; ++session)
    views.emplace_back(sessions, session);
  return recommender.rank(views, query);
}

}  // namespace

Jagged<Scored> rank_sessions(const Recommender& recommender, const clicks::Log& log, const Query& query) {
  const clicks::Events sessions = known_sessions(recommender.items(), log);
  const std::size_t size = batch_size(recommender, query);
  std::vector<Jagged<Scored>> batches((sessions.size() + size - 1) / size);
  parallel_batches(sessions.size(), size, [&](Part batch) {
    batches[batch.index] = rank_batch(recommender, sessions, batch, query);
  });
  Jagged<Scored> all;
  for (const Jagged<Scored>& batch : batches) {
    for (std::size_t i = 0; i < batch.size(); ++i) all.add_row(batch[i]);
  }
  return all;
}

Json summarise_unknown(const Items& items, const clicks::Log& log) {
  const std::vector<Index> numbers = numbers_in(items.ids, log.items);
  const auto is_unknown = [&](Index item) { return numbers[item] >= items.size(); };
  constexpr std::size_t kNamed = 10;
  std::vector<std::string> unknown, fallbacks;
  std::size_t fallback_count = 0;
  for (Index item = 0; item < log.items.size() && unknown.size() < kNamed; ++item) {
    if (is_unknown(item)) unknown.emplace_back(log.items[item]);
  }
  for (std::size_t session = 0; session < log.sessions.size(); ++session) {
    if (std::ranges::all_of(log.sessions[session], is_unknown) && ++fallback_count <= kNamed)
      fallbacks.push_back(log.name(session));
  }
  Json summary{{"sessions", log.sessions.size()},
               {"unknown_clicks", std::ranges::count_if(log.sessions.values, is_unknown)},
               {"first_unknown_items", unknown},
               {"fallbacks", fallback_count},
               {"first_fallback_sessions", fallbacks}};
  const std::set<Index> used(log.sessions.types.begin(), log.sessions.types.end());
  std::vector<std::string> types;
  types.reserve(used.size());
  for (const Index type : used) types.emplace_back(text_at(log.types, type));
  types = unknown_types(items, types);
  if (!types.empty()) summary["unknown_event_types"] = types;
  return summary;
}

std::span<const float> item_vectors(const Model& model, Part items) {
  std::vector<Index> rows(items.size());
  std::iota(rows.begin(), rows.end(), items.begin);
  return model.network.item_encoder()
      .encode(Tape::for_queries(model.network.parameters().backend()), rows)
      .read();
}

Json write_recommendations(const Recommender& recommender, const clicks::Log& log, const Query& query,
                           const std::string& path) {
  const Items& items = recommender.items();
  const clicks::Events sessions = known_sessions(items, log);
  const auto format = [&](Part batch, std::string& text) {
    const Jagged<Scored> rankings = rank_batch(recommender, sessions, batch, query);
    // The search has pushed the ids out of the cache, and this loop's misses overlap.
    for (const Scored& item : rankings.values) __builtin_prefetch(recommender.items().ids[item.row].data());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      std::string name;
      table::append_field(name, log.name(batch.begin + i));
      std::size_t rank = 0;
      for (const auto& [item, score] : rankings[i]) {
        text += name;
        append_number(text, ++rank);
        text += ',';
        table::append_field(text, items.ids[item]);
        append_number(text, score);
        text += '\n';
      }
    }
  };
  write_in_batches(path, FileKind::kRecommendations, "session_id,rank,item_id,score", sessions.size(),
                   batch_size(recommender, query), format);

  Json summary{{"output", path}};
  summary.update(summarise_unknown(items, log));
  return summary;
}

Json write_item_vectors(const Model& model, const std::string& path) {
  const std::size_t dim = model.network.settings().dim;
  std::string header = "item_id";
  for (std::size_t i = 0; i < dim; ++i) header += fmt::format(",v{}", i);

  write_in_batches(path, FileKind::kItemVectors, header, model.items.size(), 256,
                   [&](Part batch, std::string& text) {
                     const std::span vectors = item_vectors(model, batch);
                     for (std::size_t i = 0; i < batch.size(); ++i) {
                       table::append_field(text, model.items.ids[batch.begin + i]);
                       for (const float value : vectors.subspan(i * dim, dim)) append_number(text, value);
                       text += '\n';
                     }
                   });
  return {{"output", path}, {"items", model.items.size()}, {"dim", dim}};
}

}  // namespace onward::sessions
