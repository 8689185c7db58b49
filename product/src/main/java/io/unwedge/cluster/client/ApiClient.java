package io.unwedge.cluster.client;

import io.unwedge.snapshot.UserError;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;

/**
 * Raw requests to one API server, from any number of threads.
 *
 * <p>A request is sent once. It is sent again only when the server says that it turned the request away unread: a 429 with
 * Retry-After, or a 401 after which the credentials were renewed. So a {@link NoAnswer} to a write means that its outcome is unknown.
 */
public final class ApiClient implements AutoCloseable {
    public static final String JSON = "application/json";
    public static final String JSON_PATCH = "application/json-patch+json";
    public static final String MERGE_PATCH = "application/merge-patch+json";

    private static final Duration DEFAULT_DEADLINE = Duration.ofSeconds(30);
    private static final int MOST_THROTTLED_TRIES = 10;

    private final Endpoint endpoint;
    private final Connection connection;
    private final @Nullable Duration requestTimeout;
    private final ServerClock clock;

    private ApiClient(Endpoint endpoint, @Nullable Duration requestTimeout, Clock local) {
        clock = new ServerClock(local);
        connection = new Connection(endpoint);
        this.endpoint = endpoint;
        this.requestTimeout = requestTimeout;
    }

    /**
     * Reads the kubeconfig. Nothing is sent yet.
     *
     * @throws UserError when it is missing, unreadable, or names no usable cluster
     */
    public static ApiClient connect(ConnectionFlags access) {
        return connect(access, Endpoint.SERVICE_ACCOUNT, Clock.systemUTC());
    }

    static ApiClient connect(ConnectionFlags access, Path serviceAccount, Clock local) {
        return new ApiClient(Endpoint.of(access, serviceAccount, local), access.requestTimeout(), local);
    }

    /**
     * The same login at another server of the cluster, which the cluster's own authority must vouch for. Empty if there is no such
     * authority, or if the user impersonates someone, which only the API server would honour.
     */
    public Optional<ApiClient> peer(URI server) {
        if (endpoint.insecure()
                || endpoint.authority().isEmpty()
                || !endpoint.impersonation().isEmpty()) {
            return Optional.empty();
        }
        Endpoint peer = new Endpoint(
                server, endpoint.authority(), false, "", endpoint.proxy(), false, endpoint.login(), List.of(), "");
        return Optional.of(new ApiClient(peer, requestTimeout, Clock.systemUTC()));
    }

    /** The server's URL. */
    public String server() {
        return endpoint.server().toString();
    }

    /** The kubeconfig's name for the cluster; empty if the server was not taken from one. */
    public String clusterName() {
        return endpoint.clusterName();
    }

    /** The context's namespace, or {@code default}. */
    public String namespace() {
        return endpoint.namespace();
    }

    /** The server's time once it has answered, and until then the local one. It can lag by a second, and never runs ahead. */
    public Instant now() {
        return clock.now();
    }

    /** The limit for one request: {@code --request-timeout}, or else the given default. */
    public Duration deadlineOr(Duration usual) {
        return requestTimeout == null ? usual : requestTimeout;
    }

    public Response get(String path) throws NoAnswer {
        return send("GET", path, JSON, null);
    }

    /** Sends a request and reads the whole answer, whatever its status. See {@link ApiPaths} for paths. */
    public Response send(String method, String path, String contentType, @Nullable String body) throws NoAnswer {
        return exchange(request(method, path, contentType, body)).whole();
    }

    /** The same, but a request that is throttled is not sent again. For a write whose proof would have aged by then. */
    public Response sendOnce(String method, String path, String contentType, String body) throws NoAnswer {
        return connection.exchange(request(method, path, contentType, body)).whole();
    }

    private Request request(String method, String path, String contentType, @Nullable String body) {
        return new Request(method, path, headers(contentType, body), Request.text(body), deadlineOr(DEFAULT_DEADLINE));
    }

    static Map<String, String> headers(String contentType, @Nullable String body) {
        return body == null ? Map.of("Accept", JSON) : Map.of("Accept", JSON, "Content-Type", contentType);
    }

    /** A GET whose body is read as it arrives. The deadline covers the body too. The caller closes it. */
    public StreamedResponse stream(String path, Map<String, String> headers, Duration deadline) throws NoAnswer {
        return exchange(new Request("GET", path, headers, null, deadline));
    }

    /**
     * Starts a command in a pod. If the answer has {@link StreamedResponse#switched}, reading its body sends the input, and gives the command's
     * output and after that its complaints. Standard input is never closed. The caller closes the answer.
     */
    public StreamedResponse exec(
            String namespace, String pod, String container, List<String> command, byte[] input, Duration deadline)
            throws NoAnswer {
        StringBuilder path =
                new StringBuilder(ApiPaths.collection("v1", "pods", namespace) + "/" + ApiPaths.segment(pod)
                        + "/exec?stdin=true&stdout=true&stderr=true&container=" + ApiPaths.escape(container));
        command.forEach(word -> path.append("&command=").append(ApiPaths.escape(word)));
        // Not through exchange(): the Date of this answer is the node's.
        return connection.exchange(
                new Request("GET", path.toString(), ExecUpgrade.headers(), new ByteArrayEntity(input, null), deadline));
    }

    /** The error for a request that got no connection. It names the proxy, without its password. */
    public UserError unreachable(NoAnswer failure) {
        String route = endpoint.proxy()
                .map(proxy -> " through the proxy " + proxy.getHost() + ":" + Proxies.portOf(proxy))
                .orElse("");
        return new UserError("cannot reach the cluster at " + server() + route + ": " + failure.getMessage(), failure);
    }

    /** The error for a 401. */
    public UserError unauthorized() {
        return new UserError("the cluster at " + server()
                + " rejected the credentials (401 Unauthorized): log in again, or check the context");
    }

    private StreamedResponse exchange(Request request) throws NoAnswer {
        Duration waited = Duration.ZERO;
        for (int tries = 1; ; tries++) {
            StreamedResponse answer = connection.exchange(request);
            // A kubelet's answer carries that node's date.
            if (!request.toKubelet()) {
                clock.hear(answer.header("date"));
            }
            Optional<Duration> pause = answer.status() == 429 ? retryAfter(answer) : Optional.empty();
            if (pause.isEmpty()
                    || tries == MOST_THROTTLED_TRIES
                    || waited.plus(pause.get()).compareTo(request.deadline()) > 0) {
                return answer;
            }
            answer.close();
            waited = waited.plus(pause.get());
            pause(pause.get());
        }
    }

    /** An eviction that a disruption budget refuses is a 429 too, but has no Retry-After. */
    public static Optional<Duration> retryAfter(StreamedResponse answer) {
        String seconds = answer.header("retry-after").strip();
        return seconds.matches("[0-9]{1,6}")
                ? Optional.of(Duration.ofSeconds(Long.parseLong(seconds)))
                : Optional.empty();
    }

    public static void pause(Duration length) throws NoAnswer {
        try {
            Thread.sleep(length.toMillis());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new NoAnswer(NoAnswer.How.NOT_SENT, "interrupted", interrupted);
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
