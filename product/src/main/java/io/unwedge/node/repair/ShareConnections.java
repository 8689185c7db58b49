package io.unwedge.node.repair;

import io.unwedge.node.inspect.NodeScan;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.MountInfo;
import io.unwedge.node.system.Processes;
import io.unwedge.node.system.Sockets;
import io.unwedge.snapshot.Mount;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The connections of the kernel's SMB and Ceph clients. A Ceph daemon on this node has the same peers, but holds its sockets as files. */
record ShareConnections(Host host, NodeScan scan) {
    static final String CEPH_CLIENTS = "/sys/kernel/debug/ceph";

    /** As in {@code osd0 (1)192.0.2.7:6800}. Older kernels give no type in brackets. */
    private static final Pattern CEPH_DAEMON =
            Pattern.compile("\\b(?:osd|mds)[0-9]++\t(?:\\([0-9]++\\))?+\\[?+([0-9a-f.:]+)]?+:([0-9]{1,5})\t");

    record Peer(String address, long port) {}

    /** By the process whose network namespace they are in. */
    Map<String, List<Sockets.Connection>> ofSmb(Mount mount) {
        return to(smbServer(mount));
    }

    static Set<Peer> smbServer(Mount mount) {
        String address = Sockets.canonical(MountInfo.option(mount, "addr"));
        return Stream.of(445L, 139L, Host.number(MountInfo.option(mount, "port"), 445))
                .map(port -> new Peer(address, port))
                .collect(Collectors.toSet());
    }

    /** Those of all Ceph clients, since nothing leads from a mount to its own. The others send their requests again. */
    Map<String, List<Sockets.Connection>> ofCeph() {
        return to(cephDaemons());
    }

    boolean knowsCephDaemons() {
        return !cephDaemons().isEmpty();
    }

    private Set<Peer> cephDaemons() {
        return host.names(CEPH_CLIENTS).stream()
                .flatMap(client -> Stream.of("/osdmap", "/mdsmap").map(map -> CEPH_CLIENTS + "/" + client + map))
                .flatMap(map -> CEPH_DAEMON.matcher(host.value(map)).results())
                .map(daemon -> new Peer(Sockets.canonical(daemon.group(1)), Host.number(daemon.group(2), 0)))
                .collect(Collectors.toSet());
    }

    private Map<String, List<Sockets.Connection>> to(Set<Peer> peers) {
        Map<String, String> networks = new HashMap<>(Map.of(host.link("/proc/self/ns/net"), "/proc/self"));
        List<Processes.Entry> processes = scan.processes.all.stream()
                .filter(entry -> entry.namespace() != 0)
                .toList();
        processes.forEach(entry -> networks.putIfAbsent(host.link(entry.directory() + "/ns/net"), entry.directory()));
        Map<String, List<Sockets.Connection>> found = new HashMap<>();
        networks.values().forEach(process -> found.put(process, Sockets.of(host, process)));
        // After the tables, so that a socket which a process opens in between is not taken for the kernel's.
        Set<String> files = processes.stream()
                .flatMap(entry -> Processes.openFiles(host, entry).stream())
                .collect(Collectors.toSet());
        found.replaceAll((process, all) -> all.stream()
                .filter(each -> peers.contains(new Peer(each.address(), each.port())))
                .filter(each -> each.closed() ? each.queued() > 0 : !files.contains("socket:[" + each.inode() + "]"))
                .toList());
        found.values().removeIf(List::isEmpty);
        return found;
    }
}
