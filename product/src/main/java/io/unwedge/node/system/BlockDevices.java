package io.unwedge.node.system;

import io.unwedge.host.BlockDevice;
import io.unwedge.host.Holder;
import io.unwedge.host.Inspection.IscsiSession;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Block devices and their transports, from /sys. */
public final class BlockDevices {
    private static final String BLOCK = "/sys/class/block/";
    private static final Pattern SESSION = Pattern.compile("/session([0-9]{1,9})/");

    private final Host host;
    public final List<IscsiSession> sessions = new ArrayList<>();

    public BlockDevices(Host host) {
        this.host = host;
        for (String session : host.names("/sys/class/iscsi_session")) {
            int id = (int) Host.number(session.replace("session", ""), -1);
            String connection = "/sys/class/iscsi_connection/connection" + id + ":0/";
            String address = host.value(connection + "persistent_address");
            sessions.add(new IscsiSession(
                    id,
                    (address.contains(":") ? "[" + address + "]" : address) + ":"
                            + host.value(connection + "persistent_port"),
                    host.value("/sys/class/iscsi_session/" + session + "/targetname"),
                    host.value("/sys/class/iscsi_session/" + session + "/state"),
                    host.names(BLOCK).stream()
                            .filter(name -> sessionId(name) == id && !host.has(BLOCK + name + "/partition"))
                            .toList()));
        }
    }

    private int sessionId(String name) {
        Matcher session = SESSION.matcher(host.link(BLOCK + name));
        return session.find() ? Integer.parseInt(session.group(1)) : -1;
    }

    /** MAJOR:MINOR of a block device's file, or null. The file must lie where nothing can hang. */
    public static @Nullable String number(Host host, String path) {
        try {
            Map<String, Object> file = Files.readAttributes(host.at(path), "unix:mode,rdev");
            if (file.get("mode") instanceof Integer mode
                    && (mode & 0xf000) == 0x6000
                    && file.get("rdev") instanceof Long device) {
                return userNumber(device);
            }
        } catch (IOException gone) {
            // A device that was removed, or one that only a container's /dev has.
            String known = path.startsWith("/dev/") ? host.value(BLOCK + Host.lastName(path) + "/dev") : "";
            return known.isEmpty() ? null : known;
        }
        return null;
    }

    /** Decodes a dev_t as stat returns it. */
    public static String userNumber(long device) {
        return (((device >> 8) & 0xfff) | ((device >> 32) & 0xfffff000L)) + ":"
                + ((device & 0xff) | ((device >> 12) & 0xffffff00L));
    }

    /** Empty if there is no such device. */
    public String name(String device) {
        return Host.lastName(host.link("/sys/dev/block/" + device));
    }

    public BlockDevice describe(String device, List<Holder> openedBy) {
        String name = name(device);
        return new BlockDevice(device, name, bottom(name), stacked(name), openedBy);
    }

    /** The device and everything under it, top first. */
    public List<String> stack(String name) {
        if (name.isEmpty()) {
            return List.of();
        }
        return Stream.concat(Stream.of(name), under(name).stream().flatMap(lower -> stack(lower).stream()))
                .distinct()
                .toList();
    }

    /** The multipath maps among the device and what is under it. */
    public List<String> maps(String name) {
        return stack(name).stream()
                .filter(layer -> attribute(layer, "dm/uuid").startsWith("mpath-"))
                .toList();
    }

    public List<String> bottom(String name) {
        return stack(name).stream().filter(each -> under(each).isEmpty()).toList();
    }

    private List<String> under(String name) {
        return host.has(BLOCK + name + "/partition")
                ? List.of(Host.lastName(Host.parent(host.link(BLOCK + name))))
                : host.names(BLOCK + name + "/slaves");
    }

    public List<String> stacked(String name) {
        return name.isEmpty() ? List.of() : host.names(BLOCK + name + "/holders");
    }

    public String attribute(String name, String attribute) {
        return host.value(BLOCK + name + "/" + attribute);
    }

    /** One for each of these disks that is an iSCSI disk. */
    public List<IscsiSession> sessionsOf(List<String> disks) {
        return disks.stream()
                .flatMap(disk -> sessions.stream()
                        .filter(session -> session.disks().contains(disk))
                        .limit(1))
                .toList();
    }

    /** The SCSI state of each of these disks. */
    public Stream<String> states(List<String> disks) {
        return disks.stream().map(disk -> attribute(disk, "device/state"));
    }

    /** The last part of its SCSI address, HOST:CHANNEL:TARGET:LUN. */
    public String lun(String disk) {
        String address = Host.parent(Host.parent(host.link(BLOCK + disk)));
        return address.substring(address.lastIndexOf(':') + 1);
    }

    /** The mapping's first word. The options that follow it may name a key. */
    public String monitors(String disk) {
        return host.value("/sys/bus/rbd/devices/" + disk.substring("rbd".length()) + "/config_info")
                .split(" ", 2)[0];
    }

    public long inFlight(String name) {
        return Stream.of(attribute(name, "inflight").split("\\s+", -1))
                .mapToLong(count -> Host.number(count, 0))
                .sum();
    }

    /** Changes whenever a read, a write, a discard or a flush completes. Older kernels count only the first two. */
    public String completed(String name) {
        String[] counters = attribute(name, "stat").split("\\s+", -1);
        return IntStream.of(0, 4, 11, 15)
                .filter(field -> field < counters.length)
                .mapToObj(field -> counters[field])
                .collect(Collectors.joining(" "));
    }
}
