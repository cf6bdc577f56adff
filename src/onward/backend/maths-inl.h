// Element-wise maths, written once for every device over a type T that behaves as float does.
// It has no include guard: a back end includes it in each namespace where it has defined T's arithmetic,
// exp and sqrt. Highway needs that once for each instruction set.

namespace maths {

template <class T>
ONWARD_INLINE T sigmoid(T x) {
  return 1.0f / (1.0f + exp(-x));
}

template <class T>
ONWARD_INLINE T sigmoid_slope(T y) {
  return y * (1.0f - y);
}

template <class T>
ONWARD_INLINE T tanh(T x) {
  return 2.0f / (1.0f + exp(-2.0f * x)) - 1.0f;
}

template <class T>
ONWARD_INLINE T tanh_slope(T y) {
  return 1.0f - y * y;
}

template <class T>
struct GruGates {
  T reset, update, candidate;
};

template <class T>
ONWARD_INLINE GruGates<T> gru_gates(GruGates<T> input, GruGates<T> state) {
  const T reset = sigmoid(input.reset + state.reset);
  return {reset, sigmoid(input.update + state.update), tanh(input.candidate + reset * state.candidate)};
}

template <class T>
ONWARD_INLINE T gru_output(GruGates<T> gates, T h) {
  return gates.candidate + gates.update * (h - gates.candidate);
}

template <class T>
struct GruSlopes {
  GruGates<T> input, state;
  T h;
};

template <class T>
ONWARD_INLINE GruSlopes<T> gru_backward(T d_y, GruGates<T> input, GruGates<T> state, T h) {
  const GruGates<T> gates = gru_gates(input, state);
  const T candidate = d_y * (1.0f - gates.update) * tanh_slope(gates.candidate);
  const T update = d_y * (h - gates.candidate) * sigmoid_slope(gates.update);
  const T reset = candidate * state.candidate * sigmoid_slope(gates.reset);
  return {{reset, update, candidate}, {reset, update, candidate * gates.reset}, d_y * gates.update};
}

template <class T>
ONWARD_INLINE void adam(T& value, T& mean, T& square, T gradient, const AdamStep& step) {
  gradient = gradient + step.l2 * value;
  mean = step.beta1 * mean + (1.0f - step.beta1) * gradient;
  square = step.beta2 * square + (1.0f - step.beta2) * gradient * gradient;
  value = value - step.rate * mean / (sqrt(square) + step.epsilon);
}

}  // namespace maths
