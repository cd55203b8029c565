#include "run/network_state.h"
const PsTransport ps_server_transport, ps_client_transport;
