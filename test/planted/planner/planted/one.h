/* Includes a module that includes this one. */
#include "planner/planted/two.h"
