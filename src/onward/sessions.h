#pragma once

// Session models: read a click log, train, save, load, evaluate and recommend. docs/cpp.md is the guide.

#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/clicks/split.h"
#include "onward/queries/options.h"
#include "onward/queries/sessions.h"
#include "onward/sessions/baselines/baselines.h"
#include "onward/sessions/evaluate.h"
#include "onward/sessions/export.h"
#include "onward/sessions/item_table.h"
#include "onward/sessions/train.h"
#include "onward/workflow/model_output.h"
#include "onward/workflow/sessions.h"
