#pragma once

#include "onward/sessions/evaluate.h"

namespace onward::sessions {

// A model partly remembers which new items followed in its training sessions, and so learns too small a bonus
// for repeats. This returns what to add to it, judged on unseen sessions where the model has the given
// accuracy. The recommender is the model's, whose weights are changed during the call and then put back.
double choose_repeat_shift(Model& model, const Recommender& recommender, const Jagged<Index>& unseen,
                           const Accuracy& accuracy);

}  // namespace onward::sessions
