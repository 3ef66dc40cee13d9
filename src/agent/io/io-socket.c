#include "io-socket.h"

#include "io-user-memory.h"
#include "machine.h"
#include "text.h"

#include <netinet/in.h>
#include <sys/un.h>

enum {
  /* From here on the kernel picks ports for clients, unless it is told otherwise. */
  FIRST_CLIENT_PORT = 32768,
  IPV6_GROUPS = 8,
};

typedef struct {
  union {
    sa_family_t family;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
  };
  socklen_t size;
} Address;

static Address ask(long call, int fd)
{
  Address address = { .size = sizeof address.local };
  if (calor_syscall(call, fd, &address, &address.size) < 0)
    address.size = 0;
  return address;
}

static int read_option(int fd, int option)
{
  int value = 0;
  calor_syscall(SYS_getsockopt, fd, SOL_SOCKET, option, &value, &(socklen_t){ sizeof value });
  return value;
}

static bool is_internet(int family)
{
  return family == AF_INET || family == AF_INET6;
}

static uint16_t port_of(const Address *address)
{
  return is_internet(address->family) ? __builtin_bswap16(address->v4.sin_port) : 0;
}

static bool is_named(const Address *address)
{
  return address->family == AF_UNIX ? address->size > sizeof address->family
                                    : port_of(address) != 0;
}

static char *append_protocol(char *end, int fd)
{
  static const struct {
    int family, protocol; /* the latter is 0 for any */
    char name[8];
  } protocols[] = {
    { AF_INET, IPPROTO_TCP, "tcp" },
    { AF_INET, IPPROTO_UDP, "udp" },
    { AF_INET, IPPROTO_SCTP, "sctp" },
    { AF_INET, 0, "ip" },
    { AF_UNIX, 0, "unix" },
    { AF_NETLINK, 0, "netlink" },
    { AF_PACKET, 0, "packet" },
  };
  int family = read_option(fd, SO_DOMAIN), protocol = read_option(fd, SO_PROTOCOL);

  for (size_t i = 0; i < sizeof protocols / sizeof *protocols; i++) {
    if (protocols[i].family == (is_internet(family) ? AF_INET : family)
        && (protocols[i].protocol == 0 || protocols[i].protocol == protocol))
      return calor_text_append(end, protocols[i].name);
  }
  return calor_text_append(end, "socket");
}

static char *append_v4(char *end, const uint8_t *bytes)
{
  for (int i = 0; i < 4; i++)
    end = calor_text_append_number(calor_text_append(end, i > 0 ? "." : ""), bytes[i], 10);
  return end;
}

/* inet_ntop() goes through stdio. */
static char *append_v6(char *end, const struct in6_addr *address)
{
  int gap = IPV6_GROUPS, gap_length = 1;

  if (IN6_IS_ADDR_V4MAPPED(address))
    return append_v4(end, address->s6_addr + 12);
  for (int i = 0, n_zeros = 0; i < IPV6_GROUPS; i++) {
    n_zeros = address->s6_addr16[i] == 0 ? n_zeros + 1 : 0;
    if (n_zeros > gap_length) {
      gap_length = n_zeros;
      gap = i + 1 - n_zeros;
    }
  }
  end = calor_text_append(end, "[");
  for (int i = 0; i < IPV6_GROUPS; i += i == gap ? gap_length : 1) {
    if (i == gap)
      end = calor_text_append(end, "::");
    else
      end = calor_text_append_number(
          calor_text_append(end, i == 0 || i == gap + gap_length ? "" : ":"),
          __builtin_bswap16(address->s6_addr16[i]), 16);
  }
  return calor_text_append(end, "]");
}

static char *append_path(char *end, const Address *address)
{
  const char *path = address->local.sun_path;
  bool is_abstract = path[0] == '\0';

  for (size_t i = 0; i < sizeof address->local.sun_path
                     && i + sizeof address->family < address->size && (path[i] || is_abstract);
       i++)
    *end++ = path[i] ? path[i] : '@';
  return calor_text_append(end, "");
}

static char *append_host(char *end, const Address *address)
{
  if (address->family == AF_INET)
    return append_v4(end, (const uint8_t *)&address->v4.sin_addr);
  return address->family == AF_INET6 ? append_v6(end, &address->v6.sin6_addr)
                                     : calor_text_append(end, "client");
}

static char *append_address(char *end, const char *separator, const Address *address)
{
  end = calor_text_append(end, separator);
  if (address->family == AF_UNIX)
    return append_path(end, address);
  return calor_text_append_number(calor_text_append(append_host(end, address), ":"),
                                  port_of(address), 10);
}

static Address copy_peer(const CalorIoSocketEnds *known)
{
  Address address = { .size = known->peer_size < sizeof address.local ? known->peer_size
                                                                      : sizeof address.local };
  if (calor_io_is_readable(known->peer, address.size))
    calor_machine_copy(&address, known->peer, address.size);
  return address;
}

/* For a socket that was connected out of sight, as before an exec. */
static bool looks_accepted(const Address *own, const Address *peer)
{
  if (own->family == AF_UNIX)
    return is_named(own) && !is_named(peer);
  return port_of(own) < FIRST_CLIENT_PORT && port_of(peer) >= FIRST_CLIENT_PORT;
}

CalorIoSocketName calor_io_socket_name(int fd, const CalorIoSocketEnds *known,
                                       char name[CALOR_IO_SOCKET_NAME_SIZE])
{
  Address own = ask(SYS_getsockname, fd), peer = ask(SYS_getpeername, fd);
  bool is_stream = read_option(fd, SO_TYPE) != SOCK_DGRAM, is_connected = peer.size > 0;
  char *end = append_protocol(name, fd), *bare_end = end;

  /* A stream that has a peer keeps it. */
  if (known->peer && !(is_connected && is_stream))
    peer = copy_peer(known);

  if (is_named(&own)
      && (known->is_accepted || (is_connected && !known->peer && looks_accepted(&own, &peer))))
    end = append_host(calor_text_append(append_address(end, " ", &own), " <- "), &peer);
  else if (is_named(&peer))
    end = append_address(end, " -> ", &peer);
  else if (is_named(&own) && (is_stream || port_of(&own) < FIRST_CLIENT_PORT))
    end = append_address(end, " ", &own);
  return (CalorIoSocketName){ end - name, end != bare_end,
                              is_connected || is_named(&own) || is_named(&peer)
                                  || !(is_internet(own.family) || own.family == AF_UNIX) };
}
