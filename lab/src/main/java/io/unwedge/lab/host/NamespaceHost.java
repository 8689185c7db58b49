package io.unwedge.lab.host;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A host made of Linux namespaces, by the scripts {@code hosts} and {@code boot}. */
public record NamespaceHost(Folder folder, String name) implements Host {
    public static final String CONTROL = "control";
    public static final String STORAGE = "storage";

    public String address() {
        return "10.77.0."
                + switch (name) {
                    case CONTROL -> 1;
                    case "smb" -> 4;
                    case "nfs" -> 5;
                    case "iscsi" -> 6;
                    case "ceph" -> 7;
                    case STORAGE -> 9;
                    default -> 10 + Integer.parseInt(name.substring("node".length()));
                };
    }

    /** Makes the host's network and cgroups, and leaves it off. */
    public void create() {
        Command.run(script(), "add", name, address()).text();
    }

    @Override
    public List<String> commandPrefix() {
        return List.of(script(), "on", name);
    }

    @Override
    public Optional<String> boot() {
        return Io.read(folder.onDisk(name, "/pid")).map(String::strip);
    }

    @Override
    public List<String> mounts() {
        try {
            return boot().flatMap(pid -> Io.read(Path.of("/proc", pid, "mountinfo")))
                    .orElse("")
                    .lines()
                    .toList();
        } catch (UncheckedIOException dying) {
            return List.of();
        }
    }

    @Override
    public void powerOn() {
        operate("power-on");
    }

    @Override
    public void powerOff() {
        operate("power-off");
    }

    @Override
    public void plug() {
        operate("plug");
    }

    @Override
    public void unplug() {
        operate("unplug");
    }

    @Override
    public void freeze() {
        operate("freeze");
    }

    @Override
    public void thaw() {
        operate("thaw");
    }

    public boolean isUnplugged() {
        return Command.run(script(), "is-unplugged", name).status() == 0;
    }

    public boolean isFrozen() {
        return Command.run(script(), "is-frozen", name).status() == 0;
    }

    /** What its kubelet reports, and its management controller. */
    public String systemUuid() {
        return Io.read(folder.onDisk(name, "/uuid")).orElseThrow().strip();
    }

    private void operate(String verb) {
        Command.run(script(), verb, name).text();
    }

    private String script() {
        return folder.resolve("bin/hosts").toString();
    }
}
