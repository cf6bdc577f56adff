#pragma once

#include <exception>

#include "onward/sessions/queries/recommender.h"

namespace onward::sessions {

// One session, with a query of its own.
struct Question {
  std::vector<std::string> ids;
  std::size_t k = 20;
  bool exclude_seen = false;
  FilterLists filter{};
  // As in Session.
  std::vector<std::string> types{};
  std::vector<table::Time> times{};
};

struct Answer {
  Recommendation recommendation;
  std::exception_ptr error;  // If there is none, the InputError that says why.
};

// Answers each as Recommender::recommend() would, but in few passes over the item table: questions share one
// unless they differ in their allow list or categories, or ask for far more items than is usual.
std::vector<Answer> recommend_together(const Recommender& recommender, std::vector<Question> questions);

}  // namespace onward::sessions
