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

// The bits that decide whether dropout takes the number at a position. A hash needs no storing for the way
// back.
template <class Word>
ONWARD_INLINE Word dropout_bits(Word position, std::uint32_t key) {
  Word hash = (position * 0x9e3779b1U) ^ key;
  hash = (hash ^ (hash >> 16)) * 0x85ebca6bU;
  return (hash ^ (hash >> 13)) * 0xc2b2ae35U;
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
struct LstmGates {
  T input, forget, candidate, output;
};

template <class T>
ONWARD_INLINE LstmGates<T> operator+(LstmGates<T> a, LstmGates<T> b) {
  return {a.input + b.input, a.forget + b.forget, a.candidate + b.candidate, a.output + b.output};
}

// The 1 makes a new cell remember.
template <class T>
ONWARD_INLINE LstmGates<T> lstm_gates(LstmGates<T> sums) {
  return {sigmoid(sums.input), sigmoid(sums.forget + 1.0f), tanh(sums.candidate), sigmoid(sums.output)};
}

template <class T>
ONWARD_INLINE T lstm_cell(LstmGates<T> gates, T before) {
  return gates.forget * before + gates.input * gates.candidate;
}

template <class T>
ONWARD_INLINE T lstm_output(T output_gate, T c) {
  return output_gate * tanh(c);
}

template <class T>
struct LstmSlopes {
  LstmGates<T> gates;
  T c;
};

// The slopes by the gates' sums and by the cell before.
template <class T>
ONWARD_INLINE LstmSlopes<T> lstm_backward(T d_h, T d_c, LstmGates<T> gates, T before, T c) {
  const T shown = tanh(c);
  d_c = d_c + d_h * gates.output * tanh_slope(shown);
  return {{d_c * gates.candidate * sigmoid_slope(gates.input), d_c * before * sigmoid_slope(gates.forget),
           d_c * gates.input * tanh_slope(gates.candidate), d_h * shown * sigmoid_slope(gates.output)},
          d_c * gates.forget};
}

template <class T>
ONWARD_INLINE void rms_prop(T& value, T& square, T gradient, const RmsPropStep& step) {
  square = step.decay * square + (1.0f - step.decay) * gradient * gradient;
  value = value - step.rate * gradient / sqrt(square + step.epsilon);
}

template <class T>
ONWARD_INLINE void adam(T& value, T& mean, T& square, T gradient, const AdamStep& step) {
  gradient = gradient + step.l2 * value;
  mean = step.beta1 * mean + (1.0f - step.beta1) * gradient;
  square = step.beta2 * square + (1.0f - step.beta2) * gradient * gradient;
  value = value - step.rate * mean / (sqrt(square) + step.epsilon);
}

}  // namespace maths
