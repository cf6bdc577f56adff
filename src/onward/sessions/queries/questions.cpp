#include "onward/sessions/queries/questions.h"

#include <algorithm>

#include "onward/base/error.h"

namespace onward::sessions {
namespace {

// A pass ranks as deep as its most demanding question needs, so those beyond this depth get their own.
constexpr std::size_t kSharedDepth = 128;

struct Member {
  Answer* answer;
  std::size_t k;
  clicks::Events session;
  std::vector<Index> unwanted;
};

struct Pass {
  FilterLists filter;
  bool shared, exclude_seen;
  std::vector<Member> members{};
};

void join(std::vector<Pass>& passes, const Items& items, Question question, Answer& answer) {
  const Session session{std::move(question.ids), std::move(question.types), std::move(question.times)};
  Member member{&answer, question.k, known_events(items, session, answer.recommendation.unknown), {}};
  answer.recommendation.unmatched.event_types = unknown_types(items, session.types);
  const std::vector<Index>& known = member.session.values;
  const std::size_t seen = question.exclude_seen ? known.size() : 0;
  if (question.k > kSharedDepth || question.k + question.filter.block.size() + seen > kSharedDepth) {
    passes.push_back({std::move(question.filter), false, question.exclude_seen, {std::move(member)}});
    return;
  }
  member.unwanted = items.find_all(question.filter.block, answer.recommendation.unmatched.ids);
  member.unwanted.insert(member.unwanted.end(), known.begin(), known.begin() + seen);
  question.filter.block.clear();
  auto pass = std::ranges::find_if(
      passes, [&](const Pass& other) { return other.shared && other.filter == question.filter; });
  if (pass == passes.end()) pass = passes.insert(pass, {std::move(question.filter), true, false});
  pass->members.push_back(std::move(member));
}

void run(const Recommender& recommender, const Pass& pass) {
  Query query{0, pass.exclude_seen, recommender.filter(pass.filter)};
  std::vector<SessionView> sessions;
  Jagged<Index> unwanted;
  for (const Member& member : pass.members) {
    sessions.emplace_back(member.session, 0);
    query.k = std::max(query.k, member.k);
    unwanted.add_row(member.unwanted);
  }
  const Jagged<Scored> rankings = recommender.rank(sessions, query, unwanted);
  for (std::size_t i = 0; i < sessions.size(); ++i) {
    const Member& member = pass.members[i];
    Recommendation& result = member.answer->recommendation;
    const std::vector<std::string>& ids = query.filter.unmatched().ids;
    result.unmatched.ids.insert(result.unmatched.ids.begin(), ids.begin(), ids.end());
    result.unmatched.categories = query.filter.unmatched().categories;
    result.fallback = sessions[i].empty();
    result.items.assign(rankings[i].begin(), rankings[i].begin() + std::min(member.k, rankings[i].size()));
  }
}

}  // namespace

std::vector<Answer> recommend_together(const Recommender& recommender, std::vector<Question> questions) {
  std::vector<Answer> answers(questions.size());
  std::vector<Pass> passes;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    try {
      join(passes, recommender.items(), std::move(questions[i]), answers[i]);
    } catch (const InputError&) {
      answers[i].error = std::current_exception();
    }
  }
  for (const Pass& pass : passes) {
    try {
      run(recommender, pass);
    } catch (const InputError&) {
      for (const Member& member : pass.members) member.answer->error = std::current_exception();
    }
  }
  return answers;
}

}  // namespace onward::sessions
