package io.unwedge.lab.proxy;

import io.unwedge.lab.host.Io;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Accepts connections, and gives each a thread and a connection of its own to the API server. */
public final class Listener implements AutoCloseable {
    /** Makes the onward connection. */
    public interface Dialer {
        Socket dial() throws IOException;
    }

    /** Serves one pair of connections. Both are closed when it returns. */
    public interface Handler {
        void serve(Socket client, Socket server) throws IOException;
    }

    private final ServerSocket socket;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();

    public Listener(ServerSocket socket, Dialer dialer, Handler handler) {
        this.socket = socket;
        Io.background("listener", () -> accept(dialer, handler));
    }

    public static ServerSocket onLoopback() {
        return Io.unchecked(() -> new ServerSocket(0, 256, InetAddress.getByAddress(new byte[] {127, 0, 0, 1})));
    }

    /** A handler that passes bytes both ways unread. */
    public static void splice(Socket client, Socket server) throws IOException {
        InputStream fromServer = server.getInputStream();
        Io.background("splice", () -> {
            try (client) {
                fromServer.transferTo(client.getOutputStream());
            } catch (IOException hungUp) {
                closeQuietly(server);
            }
        });
        client.getInputStream().transferTo(server.getOutputStream());
    }

    public int port() {
        return socket.getLocalPort();
    }

    private void accept(Dialer dialer, Handler handler) {
        try {
            while (true) {
                Socket client = socket.accept();
                clients.add(client);
                Io.background("connection", () -> serve(client, dialer, handler));
            }
        } catch (IOException closed) {
            clients.forEach(Listener::closeQuietly);
        }
    }

    private void serve(Socket client, Dialer dialer, Handler handler) {
        try (Socket server = dialer.dial()) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            handler.serve(client, server);
        } catch (IOException hungUp) {
            // Either side may go away at any time, and the other learns of it by being closed.
        } finally {
            clients.remove(client);
            closeQuietly(client);
        }
    }

    static void closeQuietly(Closeable connection) {
        try {
            connection.close();
        } catch (IOException alreadyBroken) {
            // It is as closed as it will get.
        }
    }

    @Override
    public void close() {
        closeQuietly(socket);
    }
}
