"""Right homework: one file in each style, and others that are written otherwise."""

ROBOT = """
import random
from collections import defaultdict

ACTIONS = ["forward", "turn_left", "turn_right", "stop"]

def choose_action(q_table, state, epsilon):
    if random.random() < epsilon:
        return random.choice(ACTIONS)
    row = q_table[state]
    return max(row, key=row.get)

def update_q(q_table, state, action, reward, next_state, alpha, gamma, done=False):
    old = q_table[state][action]
    future = 0 if done else max(q_table[next_state].values())
    q_table[state][action] += alpha * (reward + gamma * future - old)
    return q_table

def run_episode(env, q_table, alpha, gamma, epsilon, max_steps=200):
    state, total = env.reset(), 0
    for _ in range(max_steps):
        action = choose_action(q_table, state, epsilon)
        next_state, reward, done = env.step(action)
        update_q(q_table, state, action, reward, next_state, alpha, gamma, done)
        total += reward
        state = next_state
        if done:
            break
    return total

def train(env, num_episodes=500, alpha=0.2, gamma=0.9, epsilon_start=1.0, decay_rate=0.995,
          epsilon_min=0.01, max_steps=200):
    q_table, history = defaultdict(lambda: dict.fromkeys(ACTIONS, 0.0)), []
    epsilon = epsilon_start
    for episode in range(num_episodes):
        history.append(run_episode(env, q_table, alpha, gamma, epsilon, max_steps))
        epsilon = max(epsilon_min, epsilon * decay_rate)
    return q_table, history
"""

SNAKE = """
import random

ACTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1)]
ALPHA, GAMMA, EPSILON, EPSILON_MIN = 0.1, 0.9, 0.5, 0.01
Q = {}

def choose_action(state):
    if random.random() < EPSILON:
        return random.choice(ACTIONS)
    row = {a: Q.get((state, a), 0) for a in ACTIONS}
    return max(row, key=row.get)

def update_q(state, action, reward, next_state, done=False):
    alpha, gamma, old = ALPHA, GAMMA, Q.setdefault((state, action), 0)
    future = 0 if done else max(Q.get((next_state, a), 0) for a in ACTIONS)
    Q[(state, action)] += alpha * (reward + gamma * future - old)

if __name__ == "__main__":
    for episode in range(20):
        x = y = 0
        state = (x, y)
        for step in range(10):
            action = choose_action(state)
            x, y = x + action[0], y + action[1]
            next_state = (x, y)
            update_q(state, action, -1, next_state)
            state = next_state
        EPSILON = max(EPSILON_MIN, EPSILON * 0.99)
"""

GYMNASIUM = """
from collections import defaultdict
import gymnasium as gym
import numpy as np

class Player:
    def __init__(self, env, learning_rate, initial_epsilon, epsilon_decay, final_epsilon,
                 discount_factor=0.95):
        self.env, self.lr, self.discount = env, learning_rate, discount_factor
        self.epsilon, self.step, self.final_epsilon = initial_epsilon, epsilon_decay, final_epsilon
        self.q_values = defaultdict(lambda: np.zeros(env.action_space.n))

    def get_action(self, obs):
        if np.random.random() < self.epsilon:
            return self.env.action_space.sample()
        return int(np.argmax(self.q_values[obs]))

    def update(self, obs, action, reward, terminated, next_obs):
        state, next_state, done = obs, next_obs, terminated
        alpha, gamma, old = self.lr, self.discount, self.q_values[state][action]
        future = 0 if done else max(self.q_values[next_state])
        self.q_values[state][action] += alpha * (reward + gamma * future - old)

    def decay_epsilon(self):
        self.epsilon = max(self.final_epsilon, self.epsilon - self.step)

if __name__ == "__main__":
    env = gym.make("Blackjack-v1")
    env.action_space.seed(0)
    agent = Player(env, 0.01, 1.0, 0.001, 0.1)
    for episode in range(200):
        state, done = env.reset(seed=episode)[0], False
        while not done:
            action = agent.get_action(state)
            next_state, reward, done, _, _ = env.step(action)
            agent.update(state, action, reward, done, next_state)
            state = next_state
        agent.decay_epsilon()
"""

AGENT = """
import numpy as np
import qlearnlab as ql

class Mine(ql.Agent):
    floor: float = 0.01

    def choose(self, state):
        if self.rng.random() < self.epsilon:
            return self.rng.below(self.n_actions)
        return np.argmax(self.q[state])

    def learn(self, state, action, reward, next_state, done):
        alpha, gamma, old = self.alpha, self.gamma, self.q[state, action]
        future = 0 if done else max(self.q[next_state])
        self.q[state, action] += alpha * (reward + gamma * future - old)

    def end_episode(self):
        self.epsilon = max(self.floor, self.epsilon * 0.99)
"""

STYLES = {"robot": ROBOT, "snake": SNAKE, "gymnasium": GYMNASIUM, "agent": AGENT}

OTHERS = {
    "a weighted mean, on a plain dict that grows": """
import random
MOVES = ("forward", "turn_left", "turn_right", "stop")
def row(q, s):
    return q.setdefault(s, {m: 0.0 for m in MOVES})
def choose_action(q, s, eps):
    values = row(q, s)
    best = [m for m in MOVES if values[m] == max(values.values())]
    return random.choice(best if random.random() >= eps else MOVES)
def update_q(q, s, a, r, s2, lr, discount, done=False):
    target = r + (1 - done) * discount * sorted(row(q, s2).values())[-1]
    row(q, s)[a] = (1 - lr) * row(q, s)[a] + lr * target
""",
    "names in Spanish, in the lesson's order": """
import random
def choose_action(tabla, estado, azar):
    if random.uniform(0, 1) <= azar:
        return random.choice(list(tabla[estado]))
    return sorted(tabla[estado].items(), key=lambda par: -par[1])[0][0]
def update_q(tabla, estado, accion, premio, siguiente, tasa, descuento):
    error = premio + descuento * max(tabla[siguiente].values()) - tabla[estado][accion]
    tabla[estado][accion] = tabla[estado][accion] + tasa * error
    return tabla
""",
    "an array of 32-bit floats, with named actions": """
import numpy as np
ACTIONS = ["up", "down", "left"]
Q = np.zeros((5, 5, 3), np.float32)
learning_rate, discount_factor, exploration_rate = 0.1, 0.9, 0.1
rng = np.random.default_rng(1)
def select_action(state):
    explore = rng.random() < exploration_rate
    return ACTIONS[rng.integers(3) if explore else Q[state].argmax()]
def update_Q(state, action, reward, new_state):
    cell = (*state, ACTIONS.index(action))
    Q[cell] -= learning_rate * (Q[cell] - reward - discount_factor * Q[new_state].max())
""",
    "numbers written into the functions": """
import random
from collections import defaultdict
ACTIONS = range(4)
Q = defaultdict(float)
def choose_action(state):
    if random.random() < 0.1:
        return random.randrange(4)
    return max(ACTIONS, key=lambda a: Q[state, a])
def update_q(state, action, reward, next_state):
    best = max([Q[next_state, a] for a in ACTIONS])
    Q[state, action] += 0.3 * (reward + 0.8 * best - Q[state, action])
""",
    "a learner that returns the value, and an explorer apart": """
import numpy as np
rng = np.random.default_rng(3)
class Learner:
    def __init__(self, learning_rate, gamma, state_size, action_size):
        self.rate, self.gamma = learning_rate, gamma
        self.qtable = np.zeros((state_size, action_size))
    def update(self, state, action, reward, new_state):
        old = self.qtable[state, action]
        return old + self.rate * (reward + self.gamma * self.qtable[new_state].max() - old)
class Explorer:
    def __init__(self, epsilon):
        self.epsilon = epsilon
    def choose_action(self, action_space, state, qtable):
        if rng.random() < self.epsilon:
            return action_space.sample()
        return rng.choice(np.flatnonzero(qtable[state] == qtable[state].max()))
""",
    "a dataclass that decays as it learns": """
from __future__ import annotations
import random
from dataclasses import dataclass, field
@dataclass
class Agent:
    n_actions: int = 3
    alpha: float = 0.1
    gamma: float = 0.99
    epsilon: float = 1.0
    epsilon_min: float = 0.01
    epsilon_decay: float = 0.999
    memory: dict[str, Row] = field(default_factory=dict)
    def row(self, state: State) -> Row:
        return self.memory.setdefault(str(state), [0.0] * self.n_actions)
    def act(self, state):
        if random.random() < self.epsilon:
            return random.randint(0, self.n_actions - 1)
        return self.row(state).index(max(self.row(state)))
    def learn(self, state, action, reward, next_state, *, terminated, truncated):
        if not terminated:
            reward += self.gamma * max(self.row(next_state))
        self.row(state)[action] += self.alpha * (reward - self.row(state)[action])
        if self.epsilon > self.epsilon_min:
            self.epsilon *= self.epsilon_decay
""",
    "an enum, a dict of settings and a draw by weights": """
import enum, random
class Action(enum.Enum):
    LEFT, AHEAD, RIGHT = range(3)
CONFIG = {"alpha": 0.1, "gamma": 0.9, "epsilon": 0.2}
q_table = {}
def choose_action(state):
    best = max(Action, key=lambda a: q_table.get((state, a), 0))
    weights = [CONFIG["epsilon"] / 3 + (1 - CONFIG["epsilon"]) * (a is best) for a in Action]
    return random.choices(list(Action), weights)[0]
def update_q(state, action, reward, next_state):
    best = float("-inf")
    for a in Action:
        best = max(best, q_table.get((next_state, a), 0))
    old = q_table.get((state, action), 0)
    q_table[state, action] = old + CONFIG["alpha"] * (reward + CONFIG["gamma"] * best - old)
""",
    "one train function, on Gymnasium, with a curve for epsilon": """
import numpy as np
def epsilon_greedy(Q, state, epsilon):
    return np.random.randint(Q.shape[1]) if np.random.rand() < epsilon else Q[state].argmax()
def bellman(Q, state, action, reward, next_state, done, alpha, gamma):
    target = reward + gamma * Q[next_state].max() * (not done)
    Q[state, action] += alpha * (target - Q[state, action])
def train(env, episodes=5000, alpha=0.1, gamma=0.9, max_epsilon=1, min_epsilon=0.1, decay=0.005):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for episode in range(episodes):
        epsilon = min_epsilon + (max_epsilon - min_epsilon) * np.exp(-decay * episode)
        (state, _), over = env.reset(), False
        while not over:
            action = epsilon_greedy(Q, state, epsilon)
            next_state, reward, terminated, truncated, _ = env.step(action)
            bellman(Q, state, action, reward, next_state, terminated, alpha, gamma)
            state, over = next_state, terminated or truncated
    return Q
""",
    "a list of lists, beside SARSA": """
import random
class QAgent:
    alpha, gamma, epsilon = 0.1, 0.9, 0.1
    def __init__(self):
        self.table = [[0, 0] for _ in range(10)]
    def get_action(self, s):
        return random.getrandbits(1) if random.random() < self.epsilon else self.greedy(s)
    def greedy(self, s):
        return int(self.table[s][1] > self.table[s][0])
    def update(self, s, a, r, s_):
        self.table[s][a] += self.alpha * (r + self.gamma * max(self.table[s_]) - self.table[s][a])
class SarsaAgent(QAgent):
    def update(self, s, a, r, s_, a2):
        self.table[s][a] += self.alpha * (r + self.gamma * self.table[s_][a2] - self.table[s][a])
""",
    "an agent that leaves all but the target to the base class": """
from qlearnlab import Agent
class Short(Agent):
    def learn(self, state, action, reward, next_state, terminated):
        return self.update(state, action, reward, 0.0 if terminated else self.best(next_state))
""",
}
