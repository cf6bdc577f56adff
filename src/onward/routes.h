#pragma once

// Route models: open a map, match GPS, train, save, load, evaluate and plan. docs/cpp.md is the guide.

#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/maps/open_network.h"
#include "onward/queries/fleet.h"
#include "onward/queries/options.h"
#include "onward/routes/audit/scores.h"
#include "onward/routes/queries/navigator.h"
#include "onward/routes/queries/times.h"
#include "onward/routes/training/evaluate.h"
#include "onward/routes/training/train.h"
#include "onward/trips/split_trips.h"
#include "onward/workflow/model_output.h"
#include "onward/workflow/routes.h"
