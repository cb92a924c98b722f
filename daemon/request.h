/* Decodes a peer's frame and hands it to its handler, if it is in order; otherwise expels the peer.
 */
#pragma once

#include "daemon/peer.h"

peer_handler request_handle;
