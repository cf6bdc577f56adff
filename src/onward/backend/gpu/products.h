#pragma once

#include "onward/backend/gpu/queue.h"

// Products of matrices that several kernels use. They run over the padding too, so that their shapes recur.
namespace onward::gpu {

// y = x w, or x wᵀ. The padding of y gets what that of x gives.
void multiply(Queue& queue, Destination y, Matrix x, Matrix w, Product::Order order, Precision precision);
// y = aᵀ b
void sum_outer_products(Queue& queue, Destination y, Matrix a, Matrix b, Precision precision);

// The gradient of so many keys, in working memory that has more rows and columns than they do.
Matrix expanded(Queue& queue, FactoredGradient factors, Matrix keys, Precision precision);

}  // namespace onward::gpu
