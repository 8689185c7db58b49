package io.unwedge.reach;

import io.unwedge.node.Protocol;
import io.unwedge.process.Deadline;
import io.unwedge.process.Threads;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.NodeName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For a node that has only a shell: copies Unwedge there with its runtime, checks the copy, and removes it on closing. The node removes by
 * itself a copy that lies idle. {@code carry.sh} is the node's side.
 */
final class CarriedTransport implements NodeTransport {
    static final Duration IDLE = Duration.ofMinutes(10);
    private static final Duration LOGIN = Duration.ofSeconds(60);
    private static final Duration COPY = Duration.ofMinutes(5);
    private static final Duration REMOVAL = Duration.ofSeconds(15);
    /** Twice what a whole JDK takes, packed and unpacked. */
    private static final long FREE_KIB = 512 * 1024;

    private static final String SAID = "unwedge-carry ";
    private static final byte[] NOTHING = {};
    private static final Protocol.Answer GONE = new Protocol.Rejected("the copy of Unwedge is no longer on the node");

    private final NodeShell shell;
    private final NodeArchive archive;
    private final Duration idle;
    private final Map<NodeName, Copy> copies = new ConcurrentHashMap<>();
    private volatile boolean closed;

    CarriedTransport(NodeShell shell, NodeArchive archive, Duration idle) {
        this.shell = shell;
        this.archive = archive;
        this.idle = idle;
    }

    /** A repair never waits for a copy, since its guards would be minutes old by then. Its inspection has brought one. */
    @Override
    public Protocol.Answer ask(Protocol.Request request, Duration deadline) throws NodeUnreachable {
        Copy copy = copies.computeIfAbsent(request.expect().node(), Copy::new);
        Protocol.Answer answer = copy.serve(request, deadline);
        if (answer.equals(GONE) && (request.repair() == null || request.dryRun())) {
            copy.bring();
            return copy.serve(request, deadline);
        }
        return answer;
    }

    /** Whether a copy has been made on the node, so that it certainly has a shell. */
    boolean isOn(NodeName node) {
        return Optional.ofNullable(copies.get(node)).map(copy -> copy.folder).isPresent();
    }

    @Override
    public void close() {
        closed = true;
        Deadline end = Deadline.in(REMOVAL);
        copies.values().stream()
                .map(copy -> Threads.MAY_BLOCK.submit(() -> {
                    copy.remove(copy.folder);
                    return copy;
                }))
                .toList()
                .forEach(end::await);
    }

    private final class Copy {
        private final NodeName node;
        /** Set before it is made, so that a half-made one is removed too. */
        private volatile @Nullable String folder;

        private volatile @Nullable String checked;

        Copy(NodeName node) {
            this.node = node;
        }

        Protocol.Answer serve(Protocol.Request request, Duration deadline) throws NodeUnreachable {
            String known = checked;
            if (known == null) {
                return GONE;
            }
            Protocol.Answer answer = shell.run(
                    node,
                    script("serve", known),
                    Protocol.write(request).getBytes(StandardCharsets.UTF_8),
                    deadline,
                    line -> said(line).map(gone -> GONE).or(() -> Protocol.readAnswer(line)));
            if (answer.equals(GONE)) {
                forget(known);
            }
            return answer;
        }

        private synchronized void forget(String gone) {
            if (gone.equals(checked)) {
                checked = null;
            }
        }

        synchronized void bring() throws NodeUnreachable {
            if (checked != null) {
                return;
            }
            String name = "unwedge-" + UUID.randomUUID();
            String[] machineAndFolder =
                    step(NOTHING, LOGIN, "survey", name, FREE_KIB).split(" ", 2);
            try {
                // This folder is removed later, with all that is in it. A line that was cut short names one above it.
                if (machineAndFolder.length < 2 || !machineAndFolder[1].endsWith("/" + name)) {
                    throw notCopied("its answer was cut short");
                }
                send(archive.forMachine(node, machineAndFolder[0]), machineAndFolder[1]);
            } catch (NodeUnreachable failure) {
                throw failure.ofLiveMachine();
            }
        }

        private void send(NodeArchive.Packed packed, String fresh) throws NodeUnreachable {
            folder = fresh;
            if (closed) {
                throw notCopied("this run is ending");
            }
            try {
                step(packed.bytes(), COPY, "receive", fresh, packed.bytes().length, packed.sha256(), idle.toSeconds());
            } catch (NodeUnreachable failure) {
                remove(fresh);
                throw failure;
            }
            checked = fresh;
        }

        void remove(@Nullable String made) {
            try {
                if (made != null) {
                    step(NOTHING, REMOVAL, "remove", made);
                }
            } catch (NodeUnreachable unreachable) {
                // The node removes it once it has lain idle.
            }
        }

        /** Whatever fails here, the node has seen no request. */
        private String step(byte[] input, Duration deadline, Object... arguments) throws NodeUnreachable {
            String said;
            try {
                said = shell.run(node, script(arguments), input, deadline, CarriedTransport::said);
            } catch (NodeUnreachable failure) {
                throw failure.undelivered();
            }
            if (!said.startsWith("ok")) {
                throw notCopied(said.replaceFirst("^failed ", "")).ofLiveMachine();
            }
            return said.substring("ok".length()).strip();
        }

        private NodeUnreachable notCopied(String why) {
            return new NodeUnreachable(Gap.Why.FAILED, false, "cannot copy Unwedge to " + node + ": " + why);
        }
    }

    private static Optional<String> said(String line) {
        return line.startsWith(SAID) ? Optional.of(line.substring(SAID.length())) : Optional.empty();
    }

    private static String script(Object... arguments) {
        try (InputStream text = Objects.requireNonNull(CarriedTransport.class.getResourceAsStream("carry.sh"))) {
            return Stream.of(arguments)
                            .map(argument -> NodeShell.quote(argument.toString()))
                            .collect(Collectors.joining(" ", "set -- ", "\n"))
                    + new String(text.readAllBytes(), StandardCharsets.UTF_8).replace("\r", "");
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
