/* The tool's side of mstx: what InitInjectionMstx does for the header, ours or the vendor's. */
#pragma once

#include "mstx/ms_tools_ext_tool.h"

int mstx_bind_tool(mstxGetModuleFuncTableFunc get_table);
