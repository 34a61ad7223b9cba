// A server and three clients, each a process, talk over ENet on this machine through a network that loses 5%
// of the datagrams, reorders them, and takes 100 ms each way. The clients join late and stream walls in and
// out. At the end each must have the server's hash, and every solid piece within 2 cm of the server's.
//
//     example_enet [SEED]
#include "relay.h"
#include "street.h"

#include <sys/wait.h>
#include <unistd.h>

#define CLIENT_COUNT 3

// No process outlives the others by more than this many seconds.
#define MAX_SECONDS 180

int main(int argc, char **argv)
{
    uint32_t seed = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    ENetAddress address = loopback_address(0);
    ENetHost *host =
        enet_initialize() == 0 ? enet_host_create(&address, MAX_CLIENTS, CHANNEL_COUNT, 0, 0) : NULL;
    if (!host) {
        fputs("The server has no socket.\n", stderr);
        return 1;
    }
    enet_uint16 port = host->address.port;
    uint32_t started = 0;
    for (uint32_t i = 0; i < CLIENT_COUNT; i++) {
        pid_t child = fork();
        if (child == 0) {
            enet_host_destroy(host);
            alarm(MAX_SECONDS);
            return run_client(port, seed + i);
        }
        started += child > 0;
    }
    alarm(MAX_SECONDS);
    int failures = run_server(host, started) + (started < CLIENT_COUNT);
    // A client that missed the answer to its goodbye says it again.
    for (int status = 0; started; enet_host_service(host, NULL, 10)) {
        if (waitpid(-1, &status, WNOHANG) > 0) {
            failures += status != 0;
            started--;
        }
    }
    enet_host_destroy(host);
    enet_deinitialize();
    return failures > 0;
}
