"""Rivals in plain Python, as lessons write them: a dict loop, a robot and a Snake."""

import random

LAYOUT = ["S..#...", ".#...#.", ".......", "#..#...", ".....#.", ".#.....", "......G"]
COMPASS = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}
HEADINGS = list(COMPASS)


def dict_loop(env, steps, alpha=0.1, gamma=0.99, epsilon=0.1, max_steps=200, random_ties=False):
    """Q-learning on a dict of dicts. It returns the table and each episode's total reward."""
    q_table, history, actions = {}, [], env.actions

    def row(state):
        if state not in q_table:
            q_table[state] = dict.fromkeys(actions, 0.0)
        return q_table[state]

    def choose_action(state):
        if random.random() < epsilon:
            return random.choice(actions)
        values = row(state)
        if random_ties:  # Slower, but without it a sparse reward is never found.
            best = max(values.values())
            return random.choice([action for action in actions if values[action] == best])
        return max(values, key=values.get)

    def update_q(state, action, reward, next_state, done):
        values = row(state)
        future = 0.0 if done else max(row(next_state).values())
        values[action] += alpha * (reward + gamma * future - values[action])

    while steps:
        state, total = env.reset(), 0.0
        for _ in range(min(max_steps, steps)):
            action = choose_action(state)
            next_state, reward, done = env.step(action)
            update_q(state, action, reward, next_state, done)
            state, total, steps = next_state, total + reward, steps - 1
            if done:
                break
        history.append(total)
    return q_table, history


class Robot:
    actions = ("forward", "turn_left", "turn_right", "stop")

    def reset(self):
        self.row, self.col, self.heading = 0, 0, "east"
        return self.state()

    def clear(self, row, col):
        return 0 <= row < 7 and 0 <= col < 7 and LAYOUT[row][col] != "#"

    def state(self):
        (down, right), ahead = COMPASS[self.heading], 0
        while self.clear(self.row + down * (ahead + 1), self.col + right * (ahead + 1)):
            ahead += 1
        band = "near" if ahead < 2 else "medium" if ahead < 4 else "far"
        return self.row, self.col, self.heading, band

    def step(self, action):
        if action != "forward":
            turn = {"turn_left": -1, "turn_right": 1, "stop": 0}[action]
            self.heading = HEADINGS[(HEADINGS.index(self.heading) + turn) % 4]
            return self.state(), -0.1, False
        down, right = COMPASS[self.heading]
        if not self.clear(self.row + down, self.col + right):
            return self.state(), -10, True
        self.row, self.col = self.row + down, self.col + right
        arrived = LAYOUT[self.row][self.col] == "G"
        return self.state(), 50 if arrived else 1, arrived


class Corridor:
    """About the cheapest world there can be, so that the loop's own cost shows."""

    actions = (-1, 1)

    def reset(self):
        self.place = 0
        return 0

    def step(self, action):
        self.place = max(0, self.place + action)
        return self.place, -1, self.place == 20


class Snake:
    """Danger on three sides, and the food's direction."""

    actions = ("turn_left", "straight", "turn_right")
    width, height = 20, 15

    def reset(self):
        self.body, self.dx, self.dy = [(10, 7), (9, 7), (8, 7)], 1, 0
        self.place_food()
        return self.state()

    def place_food(self):
        self.food = self.body[0]
        while self.food in self.body:
            self.food = random.randrange(self.width), random.randrange(self.height)

    def deadly(self, dx, dy):
        x, y = self.body[0][0] + dx, self.body[0][1] + dy
        return not (0 <= x < self.width and 0 <= y < self.height) or (x, y) in self.body[:-1]

    def state(self):
        dx, dy = self.dx, self.dy
        x, y = self.food[0] - self.body[0][0], self.food[1] - self.body[0][1]
        along, across = x * dx + y * dy, y * dx - x * dy
        dangers = self.deadly(dy, -dx), self.deadly(dx, dy), self.deadly(-dy, dx)
        return *dangers, (along > 0) - (along < 0), (across > 0) - (across < 0)

    def step(self, action):
        if action == "turn_left":
            self.dx, self.dy = self.dy, -self.dx
        elif action == "turn_right":
            self.dx, self.dy = -self.dy, self.dx
        if self.deadly(self.dx, self.dy):
            return self.state(), -100, True
        self.body.insert(0, (self.body[0][0] + self.dx, self.body[0][1] + self.dy))
        if self.body[0] == self.food:
            self.place_food()
            return self.state(), 10, False
        self.body.pop()
        return self.state(), -0.05, False
