/* Decodes a peer's frame and hands it to its handler. A peer that is out of order is expelled. */
#pragma once

#include "daemon/peer.h"

peer_handler request_handle;
