#pragma once

#include "onward/backend/backend.h"

// Kernels for a GPU. Each adds calls to the Queue: products for the library, and the bodies in `bodies` for
// the rest.
namespace onward::gpu {

// Throws InputError with what is missing, if there is no GPU to use.
Backend make_backend(Precision precision);

// Each of these adds some groups of kernels.
void add_dense(Backend& backend);
void add_sparse(Backend& backend);
void add_elements(Backend& backend);
void add_recurrent(Backend& backend);
void add_losses(Backend& backend);
void add_catalogue(Backend& backend);
void add_updates(Backend& backend);
void add_search(Backend& backend);

}  // namespace onward::gpu
