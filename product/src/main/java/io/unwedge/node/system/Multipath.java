package io.unwedge.node.system;

import io.unwedge.process.Deadline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * One multipath map as the device mapper has it. /sys shows neither which paths it has given up nor the requests that it holds back.
 *
 * @param activePaths MAJOR:MINOR of each path that it still sends requests to
 * @param queues whether requests wait when there is none, rather than fail
 */
public record Multipath(List<String> activePaths, boolean queues) {
    private static final Pattern ACTIVE = Pattern.compile(" ([0-9]++:[0-9]++) A(?= )");

    /** By name. A map is left out if dmsetup does not tell in time. */
    public static Map<String, Multipath> all(Host host) {
        Programs.Child status =
                host.programs().start(List.of("dmsetup", "status", "--target", "multipath", "--noflush"));
        Programs.Child table = host.programs().start(List.of("dmsetup", "table", "--target", "multipath"));
        Deadline deadline = host.deadlineIn(host.probeDeadline());
        Map<String, String> tables = byName(table, deadline);
        Map<String, Multipath> maps = new HashMap<>();
        byName(status, deadline).forEach((name, line) -> {
            String settings = tables.get(name);
            if (settings != null) {
                List<String> active = ACTIVE.matcher(line)
                        .results()
                        .map(path -> path.group(1))
                        .toList();
                maps.put(name, new Multipath(active, settings.contains(" queue_if_no_path ")));
            }
        });
        return maps;
    }

    private static Map<String, String> byName(Programs.Child child, Deadline deadline) {
        Map<String, String> lines = new HashMap<>();
        child.by(deadline).filter(Programs.Ended::ok).stream()
                .flatMap(ended -> ended.output().lines())
                .map(line -> line.split(": ", 2))
                .filter(parts -> parts.length == 2)
                .forEach(parts -> lines.put(parts[0], parts[1]));
        return lines;
    }
}
