#pragma once

#include "onward/sessions/training/evaluate.h"

namespace onward::sessions {

// A model partly remembers which new items followed in its training sessions, and so learns too small a bonus
// for repeats. This returns what to add to its `bias`, which is changed during the call and then put back.
// `measure` scores the model on unseen sessions, where it now has the given accuracy.
double choose_repeat_shift(float& bias, const Accuracy& accuracy, const std::function<Accuracy()>& measure);

// What `measure` gives while so much is added to the bias.
Accuracy accuracy_with_shift(float& bias, double shift, const std::function<Accuracy()>& measure);

}  // namespace onward::sessions
