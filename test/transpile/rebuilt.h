// The functions that the build writes with `warpsmith ptx transpile`.
#pragma once

#include "warpsmith/builder.h"

warpsmith::builder::Module rebuild_kernels();
warpsmith::builder::Module rebuild_typed();
warpsmith::builder::Module rebuild_mollweide();
warpsmith::builder::Module rebuild_old();
warpsmith::builder::Module rebuild_modifier_order();
