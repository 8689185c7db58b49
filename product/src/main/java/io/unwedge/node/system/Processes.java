package io.unwedge.node.system;

import io.unwedge.host.HostProcess;
import io.unwedge.host.Inspection.Part;
import io.unwedge.process.Deadline;
import io.unwedge.process.Threads;
import io.unwedge.snapshot.UserError;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The process table and every mount namespace that a process is in. Only /proc is read, so no mount is touched. */
public final class Processes {
    private static final int KERNEL_THREAD = 0x200000;
    private static final long SYS_ADMIN = 1L << 21;
    /** A line feed in a process's name is escaped, and a carriage return is not. */
    private static final Pattern CAPABILITIES = Pattern.compile("\nCapEff:\t(\\p{XDigit}{1,16})");

    private static final Duration ARGUMENTS_DEADLINE = Duration.ofSeconds(2);

    /**
     * One process.
     *
     * @param directory in /proc, of a thread that is alive: a leader that has exited shows no files
     * @param blockedThread the directory of a thread in state D, or empty
     * @param namespace zero for a kernel thread, and for a process that is exiting
     */
    public record Entry(
            HostProcess process, int parent, String directory, String blockedThread, long namespace, String cgroups) {}

    public record MountNamespace(long id, Entry seenBy, MountInfo table) {}

    private record Stat(String name, String state, int parent, long flags, long threads, long started) {}

    private final Host host;
    public final List<Entry> all = new ArrayList<>();
    public final Map<Long, MountNamespace> namespaces = new LinkedHashMap<>();
    public final long ownNamespace;
    public final int ownPid;
    public final MountInfo ownMounts;

    public Processes(Host host, Map<Part, String> unseen) {
        this.host = host;
        ownNamespace = namespace(host.link("/proc/self/ns/mnt"));
        ownPid = (int) Host.number(host.link("/proc/self"), 0);
        ownMounts = ownMounts(host);
        PodOwners owners = new PodOwners(host);
        List<Integer> pids = host.names("/proc").stream()
                .filter(name -> name.matches("[0-9]+"))
                .map(Integer::valueOf)
                .sorted()
                .toList();
        for (int pid : pids) {
            try {
                add(pid, owners, unseen);
            } catch (AccessDeniedException denied) {
                unseen.putIfAbsent(Part.PROCESSES, Host.explain(denied));
                unseen.putIfAbsent(Part.MOUNTS, Host.explain(denied));
            } catch (IOException failure) {
                if (stat(host, "/proc/" + pid).isPresent()) {
                    unseen.putIfAbsent(Part.PROCESSES, Host.explain(failure));
                }
            }
        }
        all.stream().filter(entry -> entry.namespace() != 0).forEach(entry -> addNamespace(entry, unseen));
    }

    public static MountInfo ownMounts(Host host) {
        try {
            // The kernel hands the table out in pieces, and an unmount in between can make it skip a line.
            String table = host.read("/proc/self/mountinfo");
            for (int attempt = 0; attempt < 10; attempt++) {
                String again = host.read("/proc/self/mountinfo");
                if (again.equals(table)) {
                    break;
                }
                table = again;
            }
            return MountInfo.parse(table);
        } catch (IOException failure) {
            throw new UserError(
                    "cannot read this machine's mounts, which needs Linux: " + Host.explain(failure), failure);
        }
    }

    private void add(int pid, PodOwners owners, Map<Part, String> unseen) throws IOException {
        String base = "/proc/" + pid;
        Stat stat = stat(host, base).orElse(null);
        if (stat == null) {
            return;
        }
        String directory = stat.state().equals("Z") ? "" : base;
        String blocked = stat.state().equals("D") ? base : "";
        for (String thread : stat.threads() > 1 ? host.names(base + "/task") : List.<String>of()) {
            String path = base + "/task/" + thread;
            String state = state(host, path);
            directory = directory.isEmpty() && !state.equals("Z") ? path : directory;
            blocked = blocked.isEmpty() && state.equals("D") ? path : blocked;
        }
        if (directory.isEmpty()) {
            return;
        }
        boolean kernel = (stat.flags() & KERNEL_THREAD) != 0;
        String cgroups = kernel ? "" : host.read(directory + "/cgroup");
        long namespace = 0;
        try {
            Path link = host.at(directory + "/ns/mnt");
            namespace = kernel ? 0 : namespace(Files.readSymbolicLink(link).toString());
        } catch (java.nio.file.NoSuchFileException exiting) {
            namespace = 0;
        } catch (AccessDeniedException denied) {
            // The same error is given for a process that has just gone.
            if (stat(host, base).isPresent()) {
                unseen.putIfAbsent(Part.PROCESSES, Host.explain(denied));
                unseen.putIfAbsent(Part.MOUNTS, Host.explain(denied));
            }
        }
        HostProcess process = new HostProcess(
                pid,
                stat.started(),
                stat.name(),
                blocked.isEmpty() ? stat.state() : "D",
                owners.of(cgroups).orElse(null));
        all.add(new Entry(process, stat.parent(), directory, blocked, namespace, cgroups));
    }

    private void addNamespace(Entry entry, Map<Part, String> unseen) {
        MountNamespace known = namespaces.get(entry.namespace());
        // A process in a chroot is shown only the mounts below it.
        if (known != null && (entry.namespace() == ownNamespace || !chrooted(known.seenBy()) || chrooted(entry))) {
            return;
        }
        try {
            MountInfo table = entry.namespace() == ownNamespace
                    ? ownMounts
                    : MountInfo.parse(host.read(entry.directory() + "/mountinfo"));
            namespaces.put(entry.namespace(), new MountNamespace(entry.namespace(), entry, table));
        } catch (IOException failure) {
            if (!host.link(entry.directory() + "/ns/mnt").isEmpty()) {
                unseen.putIfAbsent(Part.MOUNTS, Host.explain(failure));
            }
        }
    }

    private boolean chrooted(Entry entry) {
        return !host.link(entry.directory() + "/root").equals("/");
    }

    /** False for a pod's process that lacks CAP_SYS_ADMIN on the host, whatever it calls itself. */
    public boolean mayMount(Entry entry) {
        Matcher capabilities = CAPABILITIES.matcher(host.value(entry.directory() + "/status"));
        String users = host.link(entry.directory() + "/ns/user");
        return entry.process().pod() == null
                || ((!capabilities.find() || (Long.parseUnsignedLong(capabilities.group(1), 16) & SYS_ADMIN) != 0)
                        && (users.isEmpty() || users.equals(host.link("/proc/self/ns/user"))));
    }

    boolean ownedByRoot(Entry entry) {
        return host.value(entry.directory() + "/status").contains("\nUid:\t0\t");
    }

    /** The command lines of this program as run by root in this mount namespace. Anyone else could put up a look-alike. */
    public Map<Entry, List<String>> runsOf(String program) {
        return arguments(entry ->
                entry.process().name().equals(program) && entry.namespace() == ownNamespace && ownedByRoot(entry));
    }

    /** The command lines that could be read in time. */
    public Map<Entry, List<String>> arguments(Predicate<Entry> wanted) {
        // Reading another process's memory waits for its lock, which a page fault on a dead mount can hold.
        Map<Entry, Future<String>> reads = new LinkedHashMap<>();
        all.stream()
                .filter(wanted)
                .forEach(entry ->
                        reads.put(entry, Threads.MAY_BLOCK.submit(() -> host.read(entry.directory() + "/cmdline"))));
        Deadline deadline = host.deadlineIn(ARGUMENTS_DEADLINE);
        Map<Entry, List<String>> found = new LinkedHashMap<>();
        reads.forEach((entry, read) -> found.put(
                entry,
                deadline.await(read).map(text -> List.of(text.split("\0", -1))).orElse(List.of())));
        return found;
    }

    /** What its descriptors lead to, such as {@code socket:[77]}. */
    public static Set<String> openFiles(Host host, Entry entry) {
        return host.names(entry.directory() + "/fd").stream()
                .map(descriptor -> host.link(entry.directory() + "/fd/" + descriptor))
                .collect(Collectors.toSet());
    }

    public static boolean alive(Host host, HostProcess process) {
        return stat(host, "/proc/" + process.pid())
                .filter(stat ->
                        stat.started() == process.started() && (!stat.state().equals("Z") || stat.threads() > 1))
                .isPresent();
    }

    /** Whether it is running, or waits only for a processor. */
    public static boolean runnable(Host host, int pid) {
        return state(host, "/proc/" + pid).equals("R");
    }

    public static boolean stillBlocked(Host host, Entry entry) {
        return !entry.blockedThread().isEmpty()
                && state(host, entry.blockedThread()).equals("D");
    }

    /** One that is gone counts as a zombie. */
    private static String state(Host host, String directory) {
        return stat(host, directory).map(Stat::state).orElse("Z");
    }

    /** The name may itself hold spaces and brackets, so the fields start after the last bracket. */
    private static Optional<Stat> stat(Host host, String directory) {
        String text = host.value(directory + "/stat");
        int close = text.lastIndexOf(')');
        String[] fields = text.substring(close + 1).strip().split(" ", -1);
        if (close < 0 || fields.length < 20) {
            return Optional.empty();
        }
        return Optional.of(new Stat(
                text.substring(text.indexOf('(') + 1, close),
                fields[0],
                (int) Host.number(fields[1], 0),
                Host.number(fields[6], 0),
                Host.number(fields[17], 1),
                Host.number(fields[19], 0)));
    }

    public static long namespace(String link) {
        return Host.number(link.replaceAll("[^0-9]", ""), 0);
    }
}
