package io.unwedge.lab.host;

import io.fabric8.kubernetes.api.model.Pod;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One run of a container on a node of the lab, seen from the machine through its cgroup. */
public record ContainerProcess(NamespaceHost host, String id) {
    /** The run that the pod's status names, which may have ended since. */
    public static Optional<ContainerProcess> of(Folder folder, Pod pod, String container) {
        return pod.getStatus().getContainerStatuses().stream()
                .filter(status -> status.getName().equals(container) && status.getContainerID() != null)
                .map(status -> new ContainerProcess(
                        new NamespaceHost(folder, pod.getSpec().getNodeName()),
                        status.getContainerID().replace("containerd://", "")))
                .findFirst();
    }

    public boolean exists() {
        return !pids().isEmpty();
    }

    /** It exists, and neither it nor its node is frozen. */
    public boolean runs() {
        List<String> pids = pids();
        return !pids.isEmpty()
                && isThawed()
                && pids.stream()
                        .noneMatch(pid -> read(Path.of("/proc", pid, "stat")).contains(") T "));
    }

    /** It runs, and its node's cable is in. */
    public boolean reachesTheApi() {
        return runs()
                && host.boot()
                        .filter(init -> read(Path.of("/proc", init, "root/sys/class/net/eth0/carrier"))
                                .startsWith("1"))
                        .isPresent();
    }

    /** Sends a signal, such as STOP, to each of its processes. */
    public void signal(String name) {
        pids().forEach(pid -> Command.run("sh", "-c", "kill -$0 $1", name, pid));
    }

    /** A path as the container sees it. */
    public Path file(String absolutePath) {
        return Path.of("/proc", pids().get(0), "root", absolutePath);
    }

    /** Each version of cgroups has only one of these files. Both count a frozen ancestor. */
    private boolean isThawed() {
        return cgroupFile("freezer.state").startsWith("THAWED")
                || cgroupFile("cgroup.events").contains("frozen 0");
    }

    private List<String> pids() {
        return cgroupFile("cgroup.procs").lines().toList();
    }

    /** On v2 a host has one cgroup. On v1 it has one for each controller. */
    private String cgroupFile(String name) {
        List<String> cgroups =
                read(host.folder().onDisk(host.name(), "/cgroups")).lines().toList();
        return cgroups.stream()
                .filter(cgroup -> cgroups.size() == 1 || cgroup.contains("/freezer/"))
                .map(cgroup -> read(Path.of(cgroup, "k8s.io", id, name)))
                .findFirst()
                .orElse("");
    }

    private static String read(Path file) {
        try {
            return Io.read(file).orElse("");
        } catch (UncheckedIOException dying) {
            return "";
        }
    }
}
