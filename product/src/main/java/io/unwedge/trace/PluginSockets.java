package io.unwedge.trace;

import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.PodVolume;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where on its host a CSI node plugin puts the sockets that it registers with the kubelet. */
public final class PluginSockets {
    private static final Pattern DIRECTORY = Pattern.compile("[/-]plugins/([^/]++)");

    private PluginSockets() {}

    /** The names of the directories below the kubelet's {@code plugins} that the pod mounts. Most drivers use their own name. */
    public static List<String> directories(Pod pod) {
        return withSlashes(pod)
                .map(DIRECTORY::matcher)
                .filter(Matcher::find)
                .map(found -> found.group(1))
                .filter(name -> !name.equals("kubernetes.io"))
                .distinct()
                .toList();
    }

    /** Whether the directory has the driver's name, or its first word as in {@code csi-hostpath} and {@code csi-nfsplugin}. */
    public static boolean isNamedAfter(String directory, String driver) {
        String shortened = "csi-" + driver.split("\\.", 2)[0];
        return directory.equals(driver) || directory.equals(shortened) || directory.equals(shortened + "plugin");
    }

    /** The pod's host paths, with slashes for the backslashes of Windows. */
    public static Stream<String> withSlashes(Pod pod) {
        return hostPaths(pod).map(path -> path.replace('\\', '/'));
    }

    public static Stream<String> hostPaths(Pod pod) {
        return pod.volumes().stream()
                .flatMap(volume -> volume instanceof PodVolume.Inline inline
                                && inline.source().type().equals("hostPath")
                        ? Stream.of(inline.source().handle())
                        : Stream.empty());
    }
}
