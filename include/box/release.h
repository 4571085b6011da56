/* The release of box. The Makefile reads it from here. */
#pragma once

#define BOX_VERSION "0.2.0"
