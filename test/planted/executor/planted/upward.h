/* Includes from the layer above. */
#include "planner/planted/one.h"
