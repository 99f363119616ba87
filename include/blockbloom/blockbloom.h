// The whole C++ API. Start with filter.h. The C API is in c.h.
#pragma once

#include "blockbloom/builder.h"
#include "blockbloom/classic_filter.h"
#include "blockbloom/counting_filter.h"
#include "blockbloom/error.h"
#include "blockbloom/file.h"
#include "blockbloom/filter.h"
#include "blockbloom/growing_filter.h"
#include "blockbloom/kernel.h"
#include "blockbloom/key_index.h"
#include "blockbloom/parquet.h"
#include "blockbloom/plan.h"
