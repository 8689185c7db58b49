package io.unwedge.lab.guest;

import static java.util.stream.Collectors.joining;

import io.fabric8.kubernetes.api.model.FlexPersistentVolumeSource;
import io.fabric8.kubernetes.api.model.FlexPersistentVolumeSourceBuilder;
import io.fabric8.kubernetes.api.model.ISCSIPersistentVolumeSourceBuilder;
import io.fabric8.kubernetes.api.model.NFSVolumeSource;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.unwedge.lab.host.Folder;
import io.unwedge.lab.host.NamespaceHost;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A real storage server on a host of its own, which only the guest's kernel can mount. */
public record Server(Server.Kind kind, NamespaceHost host) {
    /** The iSCSI host's other address. */
    public static final String SECOND_PATH = "10.77.0.3";

    /** What is served, and by which program. */
    public enum Kind {
        /** NFS-Ganesha, with versions 3 and 4. */
        NFS("nfs"),
        /** Samba. */
        SMB("smb"),
        /** tgt. */
        ISCSI("iscsi"),
        /** tgt at two addresses, under a multipath map that queues for ever. */
        MULTIPATH("iscsi"),
        /** tgt, for a volume without a file system. */
        RAW("iscsi"),
        /** One Ceph monitor and one OSD, for RBD. */
        CEPH("ceph"),
        /** The same, with a metadata server. */
        CEPHFS("ceph");

        private final String host;

        Kind(String host) {
            this.host = host;
        }

        NamespaceHost host(Folder folder) {
            return new NamespaceHost(folder, host);
        }
    }

    static Server start(Guest guest, Kind kind) {
        NamespaceHost host = kind.host(guest.lab().folder());
        if (!Files.isDirectory(host.folder().resolve("hosts/" + host.name()))) {
            host.create();
        }
        host.powerOn();
        host.plug();
        // Otherwise an unplugged server would soon give "no route to host", which is kinder than silence.
        String hardware = host.run("cat", "/sys/class/net/eth0/address").text();
        Server server = new Server(kind, host);
        for (String address : server.addresses()) {
            guest.on("ip neighbour replace " + address + " lladdr " + hardware + " dev eth0 nud permanent");
        }
        if (kind == Kind.MULTIPATH) {
            server.restoreSecondPath();
            guest.on("systemctl start multipathd");
        }
        return server;
    }

    public List<String> addresses() {
        return kind == Kind.MULTIPATH ? List.of(address(), SECOND_PATH) : List.of(address());
    }

    public String address() {
        return host.address();
    }

    /** Makes a volume whose file {@code canary} holds its name, and returns what points a PersistentVolume at it. */
    public Consumer<PersistentVolumeSpec> create(String volume, List<String> mountOptions) {
        operate("create", volume);
        return spec -> {
            spec.setCsi(null);
            spec.setMountOptions(kind == Kind.SMB || kind == Kind.CEPHFS ? List.of() : mountOptions);
            switch (kind) {
                case NFS -> spec.setNfs(new NFSVolumeSource("/" + volume, false, address()));
                case SMB -> spec.setFlexVolume(share("cifs //" + address() + "/" + volume + " guest", mountOptions));
                case CEPHFS ->
                    spec.setFlexVolume(share("ceph " + address() + ":6789:/" + volume + " name=admin", mountOptions));
                case ISCSI, MULTIPATH, RAW ->
                    spec.setIscsi(new ISCSIPersistentVolumeSourceBuilder()
                            .withTargetPortal(address() + ":3260")
                            .withPortals(kind == Kind.MULTIPATH ? List.of(SECOND_PATH + ":3260") : List.of())
                            .withIqn("iqn.2026-01.invalid.lab:" + volume)
                            .withLun(1)
                            .withFsType("ext4")
                            .build());
                case CEPH ->
                    spec.setFlexVolume(new FlexPersistentVolumeSourceBuilder()
                            .withDriver("lab.invalid/rbd")
                            .addToOptions("map", address() + ":6789 name=admin rbd " + volume + " -")
                            .build());
            }
        };
    }

    private static FlexPersistentVolumeSource share(String mount, List<String> furtherOptions) {
        return new FlexPersistentVolumeSourceBuilder()
                .withDriver("lab.invalid/share")
                .addToOptions(
                        "mount",
                        Stream.concat(Stream.of(mount), furtherOptions.stream()).collect(joining(",")))
                .build();
    }

    /** A file as the server has it, silent or not. */
    public String read(String volume, String file) {
        return operate("read", volume, file);
    }

    /** Of every byte that the server stores for the volume. */
    public String checksum(String volume) {
        return operate("checksum", volume);
    }

    /** Pulls the server's cable. It keeps its connections and its clients' state. */
    public void silence() {
        host.unplug();
    }

    public void bringBack() {
        host.plug();
    }

    /** To one of the services that the script {@code servers} starts. */
    public void signal(String service, String signal) {
        host.run("sh", "-c", "kill -$1 $(cat /run/$0.pid)", service, signal).text();
    }

    /** What is sent to that address is dropped without a word. */
    public void loseSecondPath() {
        host.run("sh", "-c", "echo 0 >/proc/sys/net/ipv4/ip_forward; ip address del $0/32 dev eth0", SECOND_PATH)
                .text();
    }

    public void restoreSecondPath() {
        host.run("ip", "address", "replace", SECOND_PATH + "/32", "dev", "eth0").text();
    }

    private String operate(String... words) {
        String script = host.folder().resolve("bin/guest/volume").toString();
        return host.run(Stream.concat(Stream.of(script, kind.name().toLowerCase(Locale.ROOT)), Stream.of(words))
                        .toArray(String[]::new))
                .text();
    }
}
