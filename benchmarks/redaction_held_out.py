"""Model-written texts from after the rules were frozen. They are for reporting only."""

HELD_OUT = {
    "e-mail": """forward it to «~~~~~.~.~~~~@~~~~~~.gov.uk» instead
Reply-To: <«~~~~##@~~~~~.me»>
«~~~~~ at ~~~~~~ dot co dot nz»
«~~~~~##(at)yahoo.com»
old one was «~~~~_~~##@aol.com», new one is «~~~~@pm.me»
username=«~~~~~@~~~~.dev»&remember=1
«~~~~~ <at> ~~~~~ <dot> edu»
«~~~~~~ @hotmail .com»
'email': '«~~~.~~~~@~~~~~~.com.br»'
이메일주소는«~~~~~##@nate.com»이에요
«~~~~##앳네이버닷컴»
계정 «~~~~~@~~~~.or.kr» 잠겼어요""",
    "phone": """hit me up on «^##-^##-####» whenever
Mob «07#########»
«+31 6 ########»
«+46 70-### ## ##»
«+972-5#-###-####»
«+66 8# ### ####» (Thai SIM)
«+92 3## #######»
my landline's «(01632) 96####»
callback requested: «^#########»
caller_id=«+1^##^######»
<tel>«^##-^##-####»</tel>
«011 44 20 7### ####»
«+1 ^## ^## ####» ext 45
«06.##.##.##.##»
you guys have my old number «^## ^######» on file
«zero four one two, three three four, five five six»
could someone phone me, «0### ^## ####»
«+54 9 11 ####-####»
SMS never arrives on «9#########»
«+84 9# ### ## ##»
제 폰 «010 ^### ####» 이구요
전화는 «02 ^### ####»로요
«010-^###-####»(본인)
«010.^###.####»/«010.^###.####»
«영일영 삼사오육 칠팔구공»
휴대폰번호«010^#######»변경
«064)7##-####»
«010 에 ^### 에 ####» 번이요""",
    "card": """case 2231 «4### #### #### ###{L}» charged twice
Transaction: «54#############{L}»
payment ref «4##############{L}»
item paid by «37############{L}»
«5^## #### #### ###{L}» is the one, it runs out «0^/2^»
«4###-####-####-###{L}», «0^/2^», «###»
Exp: «0^-2^» CVV2: «###»
card ending 4421, expiration «0^/202^»
CVV is «###», sorry
sec code «###»
cardNumber=«4##############{L}»&expDate=«0^2^»&cvc=«###»
my debit card «5^## #### #### ####» got swallowed
«62#############{L}» UnionPay
Valid Thru «0^/2^»
«4### - #### - #### - ###{L}»
현대카드 «4###-####-####-###{L}» 유효기간 «0^/2^» 비번 앞 두자리 «##»
주문 «5^##-####-####-###{L}» 로 결제했어요
카드 뒤에 숫자 «###» 맞죠
보안코드는 «###»이요""",
    "id": """ticket «3##-^#-^###»
invoice to SSN «4##-^#-^###»
my social security no. is «5##^#^###»
S.S.N. «2## ^# ^###»
ssn=«4##^#^###»&state=TX
passport: «¶¶#######», issued 2019
my UK passport number's «^########»
Driver License No: «S###-####-####»
NI no «NR######A»
Aadhaar no. «^###########»
my DNI is «########Z»
BSN «^########»
my Medicare ID is «1EG4-TE5-MK##»
My Number card «^### #### ####»
IC number «{B}-1#-####»
주민번호«{B}-2######»
«{B} 1######» 제 주민번호예요
상품 가입자 «{B}-1######»
여권 번호가 «M########»인데요
면허 번호는 «1#-##-######-##»
통관번호 «P############»요""",
    "account": """pay into «IE{KK} AIBK #### #### #### ##»
«PL{KK} #### #### #### #### #### ####»
account # «^##########»
ABA «0########», acct «^#######»
my current account is «^#######», sort «^#-##-##»
bank_account: «^###-######-##»
CLABE «0#################»
하나은행 «^##-######-#####»
«3333-##-#######» 카뱅입니다
환불은 농협 «356-####-####-##» 으로요""",
    "ip": """whitelist «5#.2##.^#.1##» please
src=«192.168.1#.^#» dst=«10.^.^.^#»
«2a02:¤¤¤¤:¤¤¤:¤¤¤¤::¤¤»
제 IP는 «11#.2##.^#.^»입니다""",
    "secret": """user: dave pass: «~~~~~~~#»
User: m.ross Pass: «§§§§§§§§!»
un: jill pw: «~~~~~~~»
email jo@example.com password «~~~~~~~##»
my password is «~~~~~~~~», why won't it work
the old password was «Fluffy##» and the new one is «Rex!####»
I set the password as «§§§§#§§§§»
pwd:«§§§§§§#»
password = '«§§§§ §§§#»'
"passwd": "«~~~~~~»"
My PIN's «####»
verification code: «###-###»
I entered «######» as the OTP
the sms said my code is «######»
SMTP_PASSWORD: «§§§§§§§§§§#§»
--token «§§§§§§§§§§§§§§#§§§§§§§§§»
«glpat-§§§§§§§§§§§§§§§§§§§§»
x-auth-token: «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
amqp://«~~~~~:§§§§§§§§»@mq:5672
login details are sam / «§§§§§#§§»
비밀번호: «~~~~~###*»
비번 «######» 눌렀는데 안 열려요
ID는 hana22 PW는 «~~~~####»
인증코드 «######» 받았어요
새 비밀번호를 «~~~~!####»으로 설정했어요""",
    "name": """Hi there, my name is «Eleanor Whitcombe».
my name is «tyrone jackson» and my order is late
Hello! I'm «Yevgenia».
I am «Mohammed Al-Farsi», account holder.
This is «Greg Tanner» again.
Hi this is «Lupe» from the Denver office.
«Hannah» here, quick question.
My name's «Rose», I bought a rose bush.
my first name is «Kwabena» and my last name is «Asante».
Name: «Wojciech Szczesny»⏎
NAME: «LINDA MCALLISTER»⏎
"fullName": "«Ines Carvalho»"
lastName=«Haddad»&
Best regards,⏎«Dmitri Volkov»⏎
Thank you,⏎«Mei-Ling Chou»⏎
Regards «Tunde».
you can call me «Cat».
It should be under the name «Pemberton».
I'm «Chris O'Dowd», I ordered last week.
hey i'm «sam»
Patient name: «Harold J. Finch»⏎
my name is Mrs «Begum».
Hello, «Angela Moss» speaking.
I'm «Park Ji-sung».
The name on the account is «Theo Vance».
My maiden name was «Kowalczyk».
제 이름은 «정유나»라고 해요
안녕하세요 저는 «고은채»입니다
«서지훈»입니다. 예약 확인 부탁드려요
이름은 «백승호»이고요
성명 «하예린»
저는 «도윤»이에요
예약자 이름 «유재민»
«홍성민» 이름으로 주문했어요
입금자명 «김나래»입니다
받는분: «오미경»
제 이름은 «Daniel Kim»입니다
내 이름 «장우진»인데
고객명: «심은경»""",
    "birth date": """DOB «0^-1#-19##»
Date of birth - «^ August 19##»
my dob's «2^/0^/8#»
I was born on «0^/2^/19##».
birthday: «April 1#»
i was born «may ^ 19##»
date_of_birth: «19##-12-0^»
Birth Date «1#.0^.19##»
my wife's birthday is «Nov 2^, 19##»
my date of birth is the «1#th of January 19##»
<dob>«19##-0^-2^»</dob>
DoB: «0^JAN19##»
생년월일은 «{B}»이에요
생년월일 «19##/0^/1#»
«19##년 1월 1#일» 출생
제 생일 «19##.0^.2^»입니다
저 «8#년 ^월 2^일»생인데요
생일은 음력 «^월 1#일»이에요""",
    "address": """Ship to: «^### Lakeview Dr, Madison, WI 537##»
I'm at «^# Victoria Street, Edinburgh EH1 2JW».
my new address is «^## Cedar Court, Apt ^, Raleigh NC 276##»
it was left at «^## Hawthorne Way» by mistake
«1# Acacia Gardens, Bristol BS# 8QT»
«^### S Michigan Ave, Chicago»
address «^## main st, boise id 837##»
We live at «^#A Station Road».
«Apartment 1#, ^# Pearse Street, Dublin 2»
"address1": "«^## Willow Creek Pkwy»"
«^# Queen St, Auckland 1010»
«Lindenallee ^#, 50### Köln»
«Rua Augusta ^##, São Paulo»
«^## MG Road, Bengaluru 560001»
can you deliver to «^### Highway 9, Boulder Creek»?
«서울 마포구 양화로 ^#, ^0^호»
«대구광역시 수성구 달구벌대로 2###»
«경기 고양시 일산동구 중앙로 1### 호수아파트 10^동 ^0^호»
집 주소는 «서초구 반포동 ^#-^»입니다
«광주 북구 용봉로 ^#»로 배송해 주세요
«도산대로 ^#길 1#» 2층이요
«충북 청주시 흥덕구 가경동 1###번지»
«푸르지오 10^동 1#0^호» 사는데요""",
}

HELD_OUT_HARMLESS = """I am still waiting for a reply.
I'm Australian, can I apply?
I am Not Happy.
I'm Done with this company.
Hi, I'm having trouble.
Hello, this is Unacceptable.
This is Microsoft Teams.
It's Christmas next week.
It is Out Of Stock.
this is Step 3 of the guide
I'm Level 40 in the game.
I am Self-Employed.
my name is missing from the ticket
my name appears twice
How do I change my last name?
The display name is too short.
Company name: Northwind Traders
Plan name: Family Max
{"name": "get_weather", "arguments": {}}
table name is Orders
Hi Support,
Hello Again
Thanks, Much appreciated.
Regards to the team.
Call me Later.
Who was Marie Curie?
Is Taylor Swift on tour?
Tell me about George Washington.
Bill is overdue.
May I get a refund?
Click here, then Save.
From: Accounts Payable
Customer: Where is my parcel?
Dear Valued Customer,
Good evening, Need help with returns.
저는 대학생입니다
저는 회사원이에요
저는 프리랜서인데요
저는 세입자입니다
전 처음이에요
저 지금 급해요
제 이름으로 가입된 게 있나요
이름이 틀렸어요
이름 변경은 어디서 하나요
성함을 입력하라고 나와요
가게 이름은 행복식당입니다
안녕하세요 질문입니다
고객님 안녕하세요
기사님 언제 오세요
배송중입니다
정상가입니다
무료라고 합니다
김치찌개예요
예약자 변경하고 싶어요
유관순은 언제 태어났나요
이번 주 금요일입니다
신제품인데 고장났어요
Mozart was born on 27 January 1756.
Queen Elizabeth was born on 21 April 1926.
What date of birth format do you accept?
I ordered a birthday cake for June 5.
The birthday voucher expired on 03/04/2024.
My card was issued on «0^/1#/202#».
Delivery is due «1# March 202#».
The policy started «202#-0^-0^».
newborn sizes ship 12/05/2024
anyone born after 1 January 2005 needs ID
«202#년 ^월 ^일» 출발 항공권
생일 이벤트는 «^월 2^일»에 끝나요
«^월 1#일» 생방송 다시보기
생년월일을 잘못 입력했어요
오류 발생 «202#.0^.1#»
a 500 GB Solid State Drive
the 3 Speed Drive unit
All 4 Way Stop signs
a 2 hour walk
Wall Street fell 300 points
Is the Regent Street store open?
I parked 2 streets away
I came 2nd place
there are 3 ways to pay
a 6 lane highway
Is 5 Guys near the park?
2 Night Park Hopper ticket
Chapter 7 Bankruptcy Court
I need 1 more place
the address field rejects my postcode
My address changed in 2021.
IP address: unknown
email address is required
강남역 근처 주차장
서울 종로구 관광지 추천
택시로 15 분 걸려요
포인트로 2000 결제
기본으로 3 개 들어있어요
경기도 수원시 인구는 120만
테헤란로 교통 상황
자리 2 개 남았나요
배송은 보통 이틀로 2 일 걸려요
3호차 12번 좌석
The trial expires in 14 days.
Gift voucher valid until «0^/202^».
The domain expires «202^-0^-1#».
my card expired last month
card limit is «^###»
my card was declined on «0^/2^»
Where is the CVV on my card?
유효기간이 지났어요
카드 한도 «^##»만원
My password expired.
The password is wrong again.
my password was stolen
Password reset email never came
password length: 12
How strong should my password be?
I can't log in on my iPhone14Pro
Login fails with error AUTH_401
My password manager is Bitwarden
The PIN is 4 digits long.
my pin doesn't work
discount code «¶¶¶¶##»
the error code is «^###»
HS code «^###.##»
country code 44
Did my application pass review?
Day pass: «^#» euros
user count: «^##», pass rate: «^#»%
the token costs 0.002
secret menu items
비밀번호를 잊어버렸어요
비번 3번 틀리면 어떻게 되나요
인증번호 6자리가 안 와요
보안 업데이트 «202#»
order «^##-^######»
my order number is «^#########»
order id «¶¶##-####-####»
Tracking: «1Z¶¶¶¶¶¶##########»
tracking no «JD#############»
transaction «^#######» failed
transaction amount «^###.##»
invoice #«^#####»
booking ref «¶¶¶¶¶¶»
claim «CL-202#-#####»
S/N «¶¶#########»
SKU «^#####-###»
barcode «50###########»
ASIN «B0¶¶¶¶¶¶¶¶»
train «^###» at «1#:1#»
created_at=«17###########»
trace_id=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
version «1#.^.#.^##»
iOS «1#.#.#»
«$^,###,###.##» in revenue
«^#.###,##» EUR
«-3#.####, 15#.####»
up «+^##» this week
«^###» x «^###» pixels
pages «^##-^##»
KB«5######»
DOI «10.1###/j.~~~~.202#.0#.0##»
balance is «^,###.##» on my account
my account has «^###» points
phone battery «^###» mAh
call centre opens at «0^:30»
I was on the phone for «^#» minutes
mobile plan «^#» GB
my passport is 10 years old
license count: «^##»
the number 42 bus
the serial number is «^#########»
주문번호는 «^###########»입니다
운송장번호 «^###-####-####»
«^,###,###»원 송금하려고요
계좌 이체 한도 «^###»만원
대표번호 «16##-####»
모델명 «¶¶-¶###¶»
«202#-0^-1# 1#:2#:3#»에 결제
전화 «^»번 했는데 안 받아요
삼사일 걸리나요
오이 이십 개 주세요
two or three items
one, two, three, go
seat «^#A», gate «B^#»
follow @acme_support
available at store.example.org
pip install numpy==«1.2#.#»
clause «^.^.^»
color #«¤¤¤¤¤¤»
uptime «^#:1#:2#»
«^###» steps today
PID «^####» exited
port «^###» is closed
HTTP 404 at /api/v2/users/«^####»
Q3 «202#» results
I am on the Pro plan
It's Fine now.
Welcome To Doryang
Sorry, Typo.
나는 몰라요
저는 찬성입니다
제 주소가 안 보여요"""
