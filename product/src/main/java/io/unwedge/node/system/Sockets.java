package io.unwedge.node.system;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * TCP connections to a storage server. A closed socket goes on sending what it has queued, so a write can land long after the unmount,
 * on top of newer data. Only destroying the socket drops the queue.
 */
public final class Sockets {
    /** SYN_SENT counts its SYN as queued; TIME_WAIT, CLOSE and LISTEN have nothing to send. */
    private static final Set<String> IDLE_STATES = Set.of("02", "06", "07", "0A");

    public record Connection(int localPort, String address, int port, String inode, long queued) {
        public boolean sameAs(Connection other) {
            return localPort == other.localPort && port == other.port && address.equals(other.address);
        }

        /** Its owner has let go of it. It still sends what it has queued. */
        public boolean closed() {
            return inode.equals("0");
        }

        public String peer() {
            return (address.contains(":") ? "[" + address + "]" : address) + ":" + port;
        }
    }

    private Sockets() {}

    /** Those in the network namespace of the process with this directory in /proc. */
    public static List<Connection> of(Host host, String process) {
        return Stream.of("tcp", "tcp6")
                .flatMap(table -> host.value(process + "/net/" + table).lines().skip(1))
                .map(line -> line.strip().split("[ :]+", -1))
                .filter(fields -> fields.length > 13 && !IDLE_STATES.contains(fields[5]))
                .map(fields -> new Connection(
                        Integer.parseInt(fields[2], 16),
                        address(fields[3]),
                        Integer.parseInt(fields[4], 16),
                        fields[13],
                        Long.parseLong(fields[6], 16)))
                .toList();
    }

    public static void destroy(Host host, String process, Connection connection) {
        List<String> command = new ArrayList<>();
        if (!host.link(process + "/ns/net").equals(host.link("/proc/self/ns/net"))) {
            command.addAll(List.of("nsenter", "--net=" + process + "/ns/net"));
        }
        command.addAll(List.of(
                "ss",
                "--kill",
                "--tcp",
                "--numeric",
                "dst",
                connection.peer(),
                "sport",
                "=",
                ":" + connection.localPort()));
        // ss succeeds even where the kernel cannot do it, so the caller looks at the table again.
        host.run(command, host.probeDeadline());
    }

    /** In the form that {@link Connection#address} has; empty unless it is a literal address. */
    public static String canonical(String literal) {
        try {
            return literal.matches("[0-9]{1,3}(\\.[0-9]{1,3}){3}|\\p{XDigit}*:[\\p{XDigit}:.]+")
                    ? InetAddress.getByName(literal).getHostAddress()
                    : "";
        } catch (IOException malformed) {
            return "";
        }
    }

    /** The kernel prints each 32-bit word in the machine's byte order. */
    private static String address(String hex) {
        ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
        for (int index = 0; index + 8 <= hex.length(); index += 8) {
            bytes.putInt(Integer.parseUnsignedInt(hex.substring(index, index + 8), 16));
        }
        try {
            return InetAddress.getByAddress(bytes.array()).getHostAddress();
        } catch (IOException malformed) {
            return "";
        }
    }
}
