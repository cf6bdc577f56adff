#pragma once

// Session models: read a click log, train, save, load, evaluate and recommend. docs/cpp.md is the guide.

#include <nlohmann/json.hpp>

#include "onward/base/error.h"
#include "onward/base/parallel.h"
#include "onward/clicks/split.h"
#include "onward/queries/options.h"
#include "onward/queries/sessions.h"
#include "onward/sessions/baselines/baselines.h"
#include "onward/sessions/data/item_table.h"
#include "onward/sessions/model/new_items.h"
#include "onward/sessions/queries/export.h"
#include "onward/sessions/training/evaluate.h"
#include "onward/sessions/training/train.h"
#include "onward/workflow/model_output.h"
#include "onward/workflow/sessions.h"
