#include "describe/disclosure.h"
