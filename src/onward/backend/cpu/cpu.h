#pragma once

#include "onward/backend/backend.h"

namespace onward::cpu {

Backend make_backend(Precision precision);

// Each of these returns its group of kernels, compiled for the best instruction set of this processor.
std::unique_ptr<DenseKernels> dense_kernels(Precision precision);
std::unique_ptr<SparseKernels> sparse_kernels();
std::unique_ptr<ElementKernels> element_kernels();
std::unique_ptr<CellKernels> cell_kernels();
std::unique_ptr<RecurrentKernels> recurrent_kernels(Precision precision);
std::unique_ptr<ChoiceKernels> choice_kernels();
std::unique_ptr<CatalogueKernels> catalogue_kernels(Precision precision);
std::unique_ptr<UpdateKernels> update_kernels(Precision precision);
std::unique_ptr<SearchKernels> search_kernels();

}  // namespace onward::cpu
