#pragma once

#include "onward/backend/backend.h"

namespace onward::cpu {

Backend make_backend(Precision precision);

// Each of these adds a group of kernels, compiled for the best instruction set of this processor.
void add_dense(Backend& backend);
void add_sparse(Backend& backend);
void add_elements(Backend& backend);
void add_cells(Backend& backend);
void add_recurrent(Backend& backend);
void add_choices(Backend& backend);
void add_regression(Backend& backend);
void add_catalogue(Backend& backend);
void add_updates(Backend& backend);
void add_search(Backend& backend);

}  // namespace onward::cpu

// Defines one of them, from the add_to() that its file has for each instruction set.
#define ONWARD_DISPATCH(name)                                            \
  namespace onward::cpu {                                                \
  HWY_EXPORT(add_to);                                                    \
  void name(Backend& backend) { HWY_DYNAMIC_DISPATCH(add_to)(backend); } \
  }
